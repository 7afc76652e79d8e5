"""FlashAttention 4. The functions of releases 2 and 3 need no adapter."""

from __future__ import annotations

import os
from typing import Any

from attest_engines import EngineKernel
from torch import Tensor

# Or each worker compiles each kernel again.
os.environ.setdefault("FLASH_ATTENTION_CUTE_DSL_CACHE_ENABLED", "1")

try:
    from flash_attn.cute import flash_attn_varlen_func
except ImportError as error:
    raise ImportError(
        f"{error}. This lane is FlashAttention 4. For release 2, use --backend python:flash_attn:flash_attn_varlen_func"
        " --device cuda, and for release 3 the module flash_attn_interface."
    ) from None

KEYWORDS = """q k v cu_seqlens_q cu_seqlens_k max_seqlen_q max_seqlen_k seqused_k page_table softmax_scale causal
    window_size learnable_sink softcap return_lse"""


class Attention(EngineKernel):
    distribution = "flash-attn-4"
    # It takes other head sizes too, but each costs a compilation.
    supports = (
        "dtype in [f16, bf16] and head_dim in [64, 80, 96, 128, 256] and v_head_dim == head_dim"
        " and not alibi and not (backward and sinks)"
    )

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        cu_seqlens_q: Tensor,
        max_seqlen_q: int,
        max_seqlen_k: int,
        softmax_scale: float,
        causal: bool,
        window_size: tuple[int, int],
        softcap: float,
        return_softmax_lse: bool,
        cu_seqlens_k: Tensor | None = None,
        seqused_k: Tensor | None = None,
        page_table: Tensor | None = None,
        learnable_sink: Tensor | None = None,
    ) -> Any:
        return flash_attn_varlen_func(
            q=q,
            k=k,
            v=v,
            cu_seqlens_q=cu_seqlens_q,
            cu_seqlens_k=cu_seqlens_k,
            max_seqlen_q=max_seqlen_q,
            max_seqlen_k=max_seqlen_k,
            seqused_k=seqused_k,
            page_table=page_table,
            softmax_scale=softmax_scale,
            causal=causal,
            window_size=tuple(side if side >= 0 else None for side in window_size),
            learnable_sink=learnable_sink,
            softcap=softcap,
            return_lse=return_softmax_lse,
        )


attention = Attention("flash_attn", {flash_attn_varlen_func: KEYWORDS})
