"""vLLM's build of FlashAttention 3."""

from __future__ import annotations

from typing import Any

from attest_engines import EngineKernel
from torch import Tensor
from vllm.vllm_flash_attn import flash_attn_varlen_func

KEYWORDS = """q k v out cu_seqlens_q max_seqlen_q max_seqlen_k cu_seqlens_k seqused_k block_table softmax_scale causal
    window_size softcap s_aux return_softmax_lse fa_version q_v q_descale k_descale v_descale"""
LATENT_SIZE = 512


class Attention(EngineKernel):
    compiles = False
    supports = (
        "dtype in [f16, bf16] and not backward and not alibi"
        " and (head_dim % 8 == 0 and head_dim <= 256 and v_head_dim == head_dim"
        " or pool == latent and head_dim == 576 and v_head_dim == 512 and kv_quant == none)"
        " and (kv_quant == none or kv_quant == e4m3 and q_quant and head_dim % 16 == 0)"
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
        q_descale: Tensor | None = None,
        k_descale: Tensor | None = None,
        v_descale: Tensor | None = None,
    ) -> Any:
        q_v = None
        if v.shape[-1] == LATENT_SIZE:
            q_v, q, k = q[..., :LATENT_SIZE], q[..., LATENT_SIZE:], k[..., LATENT_SIZE:]
        return flash_attn_varlen_func(
            q=q,
            q_v=q_v,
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
            q_descale=q_descale,
            k_descale=k_descale,
            v_descale=v_descale,
            fa_version=3,
        )


attention = Attention("vllm", {flash_attn_varlen_func: KEYWORDS})
