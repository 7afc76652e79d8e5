"""FlashInfer's paged wrappers: MLA for a latent pool, decode for a step of decodes alone, and prefill for any other."""

from __future__ import annotations

import functools
import math
from typing import Any

import torch
from attest_engines import EngineKernel, one_scale
from attest_worker import Task
from flashinfer import BatchDecodeWithPagedKVCacheWrapper as Decode
from flashinfer import BatchPrefillWithPagedKVCacheWrapper as Prefill
from flashinfer.mla import BatchMLAPagedAttentionWrapper as Latent
from flashinfer.mla import MLAPlanMetadata
from torch import Tensor

WORKSPACE_BYTES = 512 << 20
LATENT_SIZE = 512
PLAN_KEYWORDS = "self num_qo_heads num_kv_heads page_size sm_scale window_left logits_soft_cap q_data_type kv_data_type"
RUN_KEYWORDS = "self q paged_kv_cache k_scale v_scale out return_lse"
ENTRIES: dict[Any, str] = {
    Prefill.plan: PLAN_KEYWORDS
    + " qo_indptr paged_kv_indptr paged_kv_indices paged_kv_last_page_len head_dim_qk causal",
    Decode.plan: PLAN_KEYWORDS + " indptr indices last_page_len head_dim",
    Latent.plan: "self metadata num_heads head_dim_ckv head_dim_kpe page_size causal sm_scale lse_mode",
    Prefill.run: RUN_KEYWORDS,
    Decode.run: RUN_KEYWORDS,
    Latent.run: "self query kv_cache out return_lse",
}


@functools.lru_cache(maxsize=None)
def workspace() -> Tensor:
    return torch.zeros(WORKSPACE_BYTES, dtype=torch.uint8, device="cuda")


@functools.lru_cache(maxsize=None)
def wrapper(kind: str, layout: str, *_model: object) -> Any:
    """As in an engine, one serves all steps of a model, and all share the workspace."""
    if kind == "mla":
        return Latent(workspace(), backend="fa3" if torch.cuda.get_device_capability()[0] == 9 else "fa2")
    if kind == "decode":
        return Decode(workspace(), layout, use_tensor_cores=True, backend="fa2")
    return Prefill(workspace(), layout, backend="fa2")


class Attention(EngineKernel):
    distribution = "flashinfer-python"
    # It takes other types and head sizes too, but each costs minutes of nvcc. Its plan is made on the host.
    supports = (
        "dtype == bf16 and not backward and not cuda_graph and window_right < 0 and (window_left < 0 or causal != none)"
        " and (head_dim == 128 and v_head_dim == 128 or pool == latent and head_dim == 576 and v_head_dim == 512"
        " and kv_heads == 1 and kv_quant == none and window_left < 0 and softcap == 0)"
        " and (kv_quant == none or kv_quant == e4m3 and descale == tensor)"
    )

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        out: Tensor,
        cu_seqlens_q: Tensor,
        kv_indptr: Tensor,
        kv_indices: Tensor,
        kv_last_page_len: Tensor,
        seqused_k: Tensor,
        softmax_scale: float,
        causal: bool,
        window_size: tuple[int, int],
        softcap: float,
        return_softmax_lse: bool,
        attest_task: Task,
        k_descale: Tensor | None = None,
        v_descale: Tensor | None = None,
    ) -> Any:
        q, out = (rows[: int(cu_seqlens_q[-1])] for rows in (q, out))
        (_, page_size, kv_heads, size), heads = k.shape, q.shape[1]
        kind = "mla" if v.shape[3] == LATENT_SIZE else "decode" if (cu_seqlens_q.diff() == 1).all() else "prefill"
        attest_task.reply["kernel"] = kind
        layout = "HND" if k.stride(2) > k.stride(1) else "NHD"
        own = wrapper(kind, layout, k.dtype, window_size, softcap)
        plan = {"page_size": page_size, "sm_scale": softmax_scale, "q_data_type": q.dtype, "kv_data_type": k.dtype}
        if kind == "mla":
            own.plan(
                metadata=MLAPlanMetadata.csr(cu_seqlens_q, kv_indptr, kv_indices, seqused_k),
                num_heads=heads,
                head_dim_ckv=LATENT_SIZE,
                head_dim_kpe=size - LATENT_SIZE,
                causal=causal,
                lse_mode="base2" if return_softmax_lse else "none",
                **plan,
            )
            result = own.run(query=q, kv_cache=k[:, :, 0], out=out, return_lse=return_softmax_lse)
        else:
            plan.update(window_left=window_size[0], logits_soft_cap=softcap)
            pages = (kv_indptr, kv_indices, kv_last_page_len, heads, kv_heads, size)
            own.plan(*pages, **plan) if kind == "decode" else own.plan(cu_seqlens_q, *pages, causal=causal, **plan)
            cache = (k.transpose(1, 2), v.transpose(1, 2)) if layout == "HND" else (k, v)
            scales = {} if k_descale is None else {"k_scale": one_scale(k_descale), "v_scale": one_scale(v_descale)}
            result = own.run(q, cache, out=out, return_lse=return_softmax_lse, **scales)
        # Its logarithms are to base 2.
        return (result[0], result[1].T * math.log(2)) if return_softmax_lse else result


attention = Attention("flashinfer", ENTRIES)
