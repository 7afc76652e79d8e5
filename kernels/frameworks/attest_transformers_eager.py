"""Transformers' `eager` attention. Each model has its own copy, and most are Llama's."""

from __future__ import annotations

from typing import Any

from attest_transformers import TransformersAttention, additive_mask
from torch import Tensor
from transformers.models.llama.modeling_llama import eager_attention_forward


class Attention(TransformersAttention):
    precision = ["stored_scores", "f32_softmax"]
    # A hidden key gets the type's lowest value, so a query that sees none, or only scores of -inf, gets hidden ones.
    conventions = {"empty_rows": "any", "nonfinite_inputs": "any", "invalid_calls": "any"}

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
        mask = additive_mask(q, k, attn_mask, is_causal)
        return self.run(eager_attention_forward, q, k, v, mask, scaling=scale, dropout=dropout_p)


attention = Attention()
