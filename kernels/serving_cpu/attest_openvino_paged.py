"""OpenVINO's PagedAttention on the CPU. It appends the step's own keys to its cache, and then attends."""

from __future__ import annotations

import functools
from importlib.metadata import version
from typing import Any

import numpy as np
import openvino as ov
import torch
from openvino.op import _PagedAttentionExtension
from openvino.opset13 import constant, parameter
from torch import Tensor

PAGE_SIZE = 32
INDEX_INPUTS = ["past_lens", "subsequence_begins", "block_indices", "block_indices_begins"]
# The operator's later inputs, by whether each is a scalar or an empty list. All but the sinks are for other work.
NUMBER, NO_INTEGERS, NO_REALS = np.array(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32)
BEFORE_SINKS = [NO_INTEGERS, NO_INTEGERS, NO_INTEGERS, NO_REALS, NO_REALS, NUMBER, NUMBER]
AFTER_SINKS = [NUMBER, NO_INTEGERS, NO_INTEGERS, NO_INTEGERS, NO_INTEGERS, np.zeros(0, np.uint8), NO_INTEGERS]


@functools.lru_cache(maxsize=8)
def compiled(
    heads: int,
    kv_heads: int,
    size: int,
    v_size: int,
    scale: float,
    window: int,
    slopes: tuple[float, ...],
    sinks: tuple[float, ...],
) -> ov.InferRequest:
    widths = {"q": heads * size, "k": kv_heads * size, "v": kv_heads * v_size}
    inputs = [parameter([-1, width], ov.Type.f32, name) for name, width in widths.items()]
    inputs += [parameter([-1] * 4, ov.Type.dynamic, name) for name in ("key_cache.0", "value_cache.0")]
    inputs += [parameter([-1], ov.Type.i32, name) for name in INDEX_INPUTS]
    longest = parameter([], ov.Type.i32, "max_context_len")
    settings = [np.array(scale, np.float32), np.array(window, np.int32), np.array(slopes, np.float32)]
    sink_logits = np.array(sinks, np.float32).reshape(1, -1, 1, 1) if sinks else NO_REALS
    nodes = [*inputs, *map(constant, settings), longest, *map(constant, [*BEFORE_SINKS, sink_logits, *AFTER_SINKS])]
    operator = _PagedAttentionExtension([node.output(0) for node in nodes])
    for name, value in dict(num_k_heads=kv_heads, k_head_size=size, num_v_heads=kv_heads, v_head_size=v_size).items():
        operator.get_rt_info()[name] = value
    model = ov.Model([operator.output(0)], [*inputs, longest])
    config = {"INFERENCE_PRECISION_HINT": "f32", "KV_CACHE_PRECISION": "f32", "INFERENCE_NUM_THREADS": 2}
    return ov.Core().compile_model(model, "CPU", config).create_infer_request()


class Attention:
    supports = (
        f"dtype == f32 and page_size == {PAGE_SIZE} and causal != none and q_len <= kv_len"
        " and not backward and not lse and softcap == 0"
    )
    skip_probes = True

    def __init__(self) -> None:
        self.versions = {"openvino": version("openvino")}
        try:
            compiled(1, 1, 64, 64, 1.0, 0, (), ())
        except RuntimeError as error:
            raise TypeError(
                f"PagedAttention of openvino {version('openvino')} has a signature that attest does not know ({error})"
            ) from None

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        cu_seqlens_q: Tensor,
        seqused_k: Tensor,
        max_seqlen_k: int,
        kv_indptr: Tensor,
        kv_indices: Tensor,
        kv_last_page_len: Tensor,
        softmax_scale: float,
        causal: bool,
        window_size: tuple[int, int],
        alibi_slopes: Tensor | None = None,
        sinks: Tensor | None = None,
    ) -> Tensor:
        queries = cu_seqlens_q.diff()
        past = seqused_k - queries
        if (past < 0).any():
            raise NotImplementedError("each query must bring its own key")
        sequence = torch.repeat_interleave(queries)
        position = past[sequence] + torch.arange(len(sequence)) - cu_seqlens_q[sequence]
        slots = (kv_indices[kv_indptr[sequence] + position // PAGE_SIZE], position % PAGE_SIZE)
        caches = []
        for pool in (k, v):
            cache = pool.transpose(1, 2).clone(memory_format=torch.contiguous_format)
            # The operator itself must put the new tokens there.
            cache[slots[0], :, slots[1]] = torch.nan
            caches.append(cache)
        tokens = [each.flatten(1) for each in (q[: len(sequence)], k[slots], v[slots])]
        per_head = [() if each is None else tuple(each.tolist()) for each in (alibi_slopes, sinks)]
        request = compiled(q.shape[1], k.shape[2], q.shape[2], v.shape[3], softmax_scale, window_size[0] + 1, *per_head)
        arguments: list[Any] = [*tokens, *caches, past, cu_seqlens_q, kv_indices, kv_indptr]
        arguments = [each.contiguous().numpy() for each in arguments] + [np.array(max_seqlen_k, np.int32)]
        out = request.infer(arguments, share_inputs=True)[0]
        return torch.from_numpy(out).view(len(out), q.shape[1], v.shape[3])


attention = Attention()
