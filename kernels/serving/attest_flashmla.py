"""FlashMLA's dense decode, as vLLM's wheel has it compiled."""

from __future__ import annotations

import itertools

import torch
from attest_engines import EngineKernel
from torch import Tensor
from vllm.third_party.flashmla.flash_mla_interface import flash_mla_with_kvcache, get_mla_metadata

KEYWORDS = "q k_cache block_table cache_seqlens head_dim_v tile_scheduler_metadata softmax_scale causal out"


class Attention(EngineKernel):
    compiles = False
    supports = "dtype in [f16, bf16] and page_size == 64 and kv_heads == 1 and not cuda_graph"

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        out: Tensor,
        cu_seqlens_q: Tensor,
        seqused_k: Tensor,
        block_table: Tensor,
        softmax_scale: float,
        causal: bool,
        return_softmax_lse: bool,
    ) -> tuple[Tensor, Tensor]:
        lse = torch.full((q.shape[1], len(q)), torch.nan, device=q.device)
        starts = cu_seqlens_q.tolist()
        # One call takes neighbouring sequences that have equally many queries.
        for queries, run in itertools.groupby(range(len(seqused_k)), lambda b: starts[b + 1] - starts[b]):
            members = list(run)
            if queries == 0:
                continue
            sequences, rows = slice(members[0], members[-1] + 1), slice(starts[members[0]], starts[members[-1] + 1])
            _, own_lse = flash_mla_with_kvcache(
                q=q[rows].unflatten(0, (-1, queries)),
                k_cache=k,
                block_table=block_table[sequences],
                cache_seqlens=seqused_k[sequences],
                head_dim_v=out.shape[-1],
                tile_scheduler_metadata=get_mla_metadata()[0],
                softmax_scale=softmax_scale,
                causal=causal,
                # It wants the queries and their heads as one dimension, though its docstring has them as two.
                out=out[rows].view(len(members), 1, -1, out.shape[-1]),
            )
            lse[:, rows] = own_lse.transpose(0, 1).flatten(1)
        return out, lse


attention = Attention("vllm", {flash_mla_with_kvcache: KEYWORDS})
