"""Transformers' `sdpa` attention, which prepares a call of torch's function."""

from __future__ import annotations

import os
from typing import Any

from attest_transformers import TransformersAttention
from torch import Tensor
from transformers.integrations.sdpa_attention import sdpa_attention_forward


class Attention(TransformersAttention):
    # It takes a single query for a decode, which sees every key.
    supports = "not (causal == top_left and q_len == 1)"
    conventions = {"invalid_calls": "any", "zero_sizes": "any"}
    # That of torch's flash kernel on the CPU.
    precision = ["stored_accumulators"] if os.environ.get("ATTEST_DEVICE", "cpu") == "cpu" else []

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        attn_mask: Tensor | None = None,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
        dropout_p: float = 0.0,
    ) -> Any:
        mask = None if attn_mask is None else attn_mask[(None,) * (4 - attn_mask.dim())]
        return self.run(sdpa_attention_forward, q, k, v, mask, scaling=scale, dropout=dropout_p, is_causal=is_causal)


attention = Attention()
