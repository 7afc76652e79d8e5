"""Compiled FlexAttention. What hides a key goes into its block mask, and what changes a score into its score_mod."""

from __future__ import annotations

import re
from typing import Any, Callable

import torch
from attest_function.compiler import compile_per_shape
from attest_worker import Task
from torch import Tensor
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

# The compiler wraps FlexAttention's refusals in errors of its own.
REFUSAL = re.compile(r"NotImplementedError[:(]\s*(.+)|(NYI: .+)")


def _mask_mod(mask: Tensor | None, diagonal: int, left: int, right: int) -> Callable[..., Tensor]:
    def is_visible(b: Tensor, h: Tensor, query: Tensor, key: Tensor) -> Tensor:
        visible = key >= 0 if mask is None else mask[b, h, query, key]
        if left >= 0:
            visible = visible & (key >= query + (diagonal - left))
        if right >= 0:
            visible = visible & (key <= query + (diagonal + right))
        return visible

    return is_visible


def _score_mod(bias: Tensor | None, diagonal: int, softcap: float, slopes: Tensor | None) -> Callable[..., Tensor]:
    def modified(score: Tensor, b: Tensor, h: Tensor, query: Tensor, key: Tensor) -> Tensor:
        if softcap:
            score = softcap * torch.tanh(score / softcap)
        if slopes is not None:
            score = score - slopes[h] * (query + diagonal - key).abs()
        return score if bias is None else score + bias[b, h, query, key]

    return modified


class Attention:
    causal_with_mask = True

    def __init__(self) -> None:
        self._flex = compile_per_shape(flex_attention)

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        *,
        attest_task: Task,
        attn_mask: Tensor | None = None,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
        window_size: tuple[int, int] = (-1, -1),
        softcap: float = 0.0,
        alibi_slopes: Tensor | None = None,
        return_lse: bool = False,
    ) -> Any:
        attest_task.reply["kernel"] = "flex"
        batch, heads, queries, keys = *q.shape[:3], k.shape[2]
        diagonal = 0 if is_causal else keys - queries
        left, right = window_size[0], 0 if is_causal else window_size[1]
        mask = None if attn_mask is None else attn_mask.expand(batch, heads, queries, keys)
        mask, bias = (mask, None) if mask is None or mask.dtype == torch.bool else (None, mask)
        keywords: dict[str, Any] = {"scale": scale, "enable_gqa": enable_gqa, "return_lse": return_lse}
        if mask is not None or left >= 0 or right >= 0:
            is_visible = _mask_mod(mask, diagonal, left, right)
            keywords["block_mask"] = create_block_mask(is_visible, batch, heads, queries, keys, device=q.device)
        if bias is not None or softcap or alibi_slopes is not None:
            keywords["score_mod"] = _score_mod(bias, diagonal, softcap, alibi_slopes)
        try:
            return self._flex(q, k, v, **keywords)
        except Exception as error:
            if refusal := REFUSAL.search(str(error)):
                raise NotImplementedError(refusal[1] or refusal[2]) from error
            raise


attention = Attention()
