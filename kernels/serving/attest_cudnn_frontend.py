"""cuDNN's `sdpa` through its frontend, with ragged queries, and keys that are ragged or paged."""

from __future__ import annotations

import functools
from typing import Any, NamedTuple

import cudnn
import torch
from attest_engines import EngineKernel
from attest_worker import Task
from torch import Tensor


class Form(NamedTuple):
    """Of a tensor, as `[B,H,S,D]`."""

    dtype: torch.dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]


def form_of(tensor: Tensor) -> Form:
    return Form(tensor.dtype, tuple(tensor.shape), tensor.stride())


def ragged_form(rows: Tensor, batch: int, longest: int) -> Form:
    token, head, element = rows.stride()
    return Form(rows.dtype, (batch, rows.shape[1], longest, rows.shape[2]), (longest * token, head, token, element))


@functools.lru_cache(maxsize=None)
def handle() -> Any:
    return cudnn.create_handle()


@functools.lru_cache(maxsize=64)
def built_graph(
    forms: tuple[tuple[str, Form], ...], options: tuple[tuple[str, Any], ...]
) -> tuple[Any, dict[str, Any]]:
    """With its tensors by name. `NAME_offsets` makes NAME ragged, and other names are keywords of `sdpa`."""
    wide = cudnn.data_type.FLOAT
    graph = cudnn.pygraph(
        io_data_type=forms[0][1].dtype, intermediate_data_type=wide, compute_data_type=wide, handle=handle()
    )
    outputs = {name: form for name, form in forms if name in ("out", "lse")}
    nodes = {
        name: graph.tensor(list(form.shape), list(form.strides), form.dtype, name=name)
        for name, form in forms
        if name not in outputs
    }
    inputs = {name: node for name, node in nodes.items() if not name.endswith("_offsets")}
    for name in filter(lambda each: each + "_offsets" in nodes, inputs):
        nodes[name].set_ragged_offset(nodes[name + "_offsets"])
    results = graph.sdpa(**inputs, **dict(options), use_padding_mask=True, generate_stats="lse" in outputs)
    for (name, form), node in zip(outputs.items(), results):
        node.set_output(True).set_dim(list(form.shape)).set_stride(list(form.strides)).set_data_type(form.dtype)
        node.set_ragged_offset(nodes[name + "_offsets"])
        nodes[name] = node
    try:
        graph.build([cudnn.heur_mode.A, cudnn.heur_mode.FALLBACK])
    except cudnn.cudnnGraphNotSupportedError as refusal:
        raise NotImplementedError(str(refusal)) from refusal
    return graph, nodes


class Attention(EngineKernel):
    distribution = "nvidia-cudnn-frontend"
    supports = (
        "dtype in [f16, bf16] and head_dim in [64, 80, 96, 128, 256] and v_head_dim == head_dim and not backward"
        " and page_size in [0, 1, 16, 32, 64, 128, 256, 1024]"
    )

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        out: Tensor,
        cu_seqlens_q: Tensor,
        cu_seqlens_k: Tensor,
        max_seqlen_q: int,
        max_seqlen_k: int,
        softmax_scale: float,
        causal: bool,
        window_size: tuple[int, int],
        return_softmax_lse: bool,
        attest_task: Task,
        block_table: Tensor | None = None,
        sinks: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        lse = torch.full((*q.shape[:2], 1), torch.nan, device=q.device)
        ragged = {"q": q, "out": out, **({"lse": lse} if return_softmax_lse else {})}
        plain = {"seq_len_q": cu_seqlens_q.diff(), "seq_len_kv": cu_seqlens_k.diff()}
        left, right = window_size[0], 0 if causal else window_size[1]
        options = {
            "attn_scale": softmax_scale,
            # Its window counts the query's own key.
            "diagonal_band_left_bound": left + 1 if left >= 0 else None,
            "diagonal_band_right_bound": right if right >= 0 else None,
        }
        if left >= 0 or right >= 0:
            options["diagonal_alignment"] = cudnn.diagonal_alignment.BOTTOM_RIGHT
        plain = {name: lengths.view(-1, 1, 1, 1) for name, lengths in plain.items()}
        if block_table is None:
            ragged.update(k=k, v=v)
        else:
            table = block_table[:, None, :, None]
            plain.update(k=k.transpose(1, 2), v=v.transpose(1, 2))
            plain.update(paged_attention_k_table=table, paged_attention_v_table=table)
            options["paged_attention_max_seq_len_kv"] = block_table.shape[1] * k.shape[1]
        if sinks is not None:
            plain["sink_token"] = sinks.view(1, -1, 1, 1)
        forms = {}
        for name, rows in ragged.items():
            starts, longest = (cu_seqlens_k, max_seqlen_k) if name in ("k", "v") else (cu_seqlens_q, max_seqlen_q)
            forms[name] = ragged_form(rows, len(starts) - 1, longest)
            plain[name + "_offsets"] = (starts * rows.stride(0)).view(-1, 1, 1, 1)
        forms.update({name: form_of(tensor) for name, tensor in plain.items()})
        graph, nodes = built_graph(tuple(forms.items()), tuple(options.items()))
        engine = getattr(graph, "selected_engine", None)  # One of the frontend's own, written in Python.
        attest_task.reply["kernel"] = "backend" if engine is None else engine.name
        workspace = torch.empty(max(graph.get_workspace_size(), 1), dtype=torch.uint8, device=q.device)
        cudnn.set_stream(handle(), torch.cuda.current_stream().cuda_stream)
        graph.execute({nodes[name]: tensor for name, tensor in {**ragged, **plain}.items()}, workspace, handle=handle())
        return out, lse[..., 0].T


attention = Attention("cudnn_frontend", {cudnn.pygraph.execute: "self tensor_dict workspace handle"})
