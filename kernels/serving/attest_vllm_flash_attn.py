"""vLLM's build of FlashAttention 3."""

from __future__ import annotations

from typing import Any

from attest_engines import EngineKernel
from torch import Tensor
from vllm.vllm_flash_attn import flash_attn_varlen_func

KEYWORDS = """q k v out cu_seqlens_q max_seqlen_q max_seqlen_k cu_seqlens_k seqused_k block_table softmax_scale causal
    window_size softcap s_aux return_softmax_lse fa_version"""


class Attention(EngineKernel):
    supports = (
        "dtype in [f16, bf16] and head_dim % 8 == 0 and head_dim <= 256 and v_head_dim == head_dim"
        " and not backward and not alibi"
    )

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        out: Tensor,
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
        block_table: Tensor | None = None,
        s_aux: Tensor | None = None,
    ) -> Any:
        return flash_attn_varlen_func(
            q=q,
            k=k,
            v=v,
            out=out,
            cu_seqlens_q=cu_seqlens_q,
            max_seqlen_q=max_seqlen_q,
            max_seqlen_k=max_seqlen_k,
            cu_seqlens_k=cu_seqlens_k,
            seqused_k=seqused_k,
            block_table=block_table,
            softmax_scale=softmax_scale,
            causal=causal,
            window_size=list(window_size),
            softcap=softcap,
            s_aux=s_aux,
            return_softmax_lse=return_softmax_lse,
            fa_version=3,
        )


attention = Attention("vllm", {flash_attn_varlen_func: KEYWORDS})
