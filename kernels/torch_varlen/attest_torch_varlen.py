"""torch.nn.attention.varlen, on packed sequences."""

from __future__ import annotations

import inspect
from typing import Any

from attest_worker import Task
from torch import Tensor
from torch.nn.attention.varlen import AuxRequest, varlen_attn

NAMES_GQA = "enable_gqa" in inspect.signature(varlen_attn).parameters


class Attention:
    supports = "dtype in [f16, bf16] and head_dim % 8 == 0 and head_dim <= 256 and v_head_dim == head_dim"

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        cu_seqlens_q: Tensor,
        cu_seqlens_k: Tensor,
        max_seqlen_q: int,
        max_seqlen_k: int,
        causal: bool,
        window_size: tuple[int, int],
        attest_task: Task,
        softmax_scale: float | None = None,
        return_softmax_lse: bool = False,
    ) -> Any:
        grouping: dict[str, Any] = {"enable_gqa": True} if q.shape[1] != k.shape[1] else {}
        if grouping and not NAMES_GQA:
            raise NotImplementedError("this varlen_attn has no enable_gqa")
        attest_task.reply["kernel"] = "varlen"
        # Its docstring says that the log-sum-exp is [tokens,H], but the flash kernel's [H,tokens] comes through.
        return varlen_attn(
            *(q, k, v, cu_seqlens_q, cu_seqlens_k, max_seqlen_q, max_seqlen_k),
            return_aux=AuxRequest(lse=True),
            scale=softmax_scale,
            window_size=(window_size[0], 0) if causal else window_size,
            **grouping,
        )


attention = Attention()
