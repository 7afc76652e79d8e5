"""Transformers' `flex_attention`, over FlexAttention's unfused form. The lane torch-flex has the compiled kernels."""

from __future__ import annotations

import os
from typing import Any

import torch
from attest_transformers import TransformersAttention, additive_mask
from torch import Tensor
from transformers.integrations.flex_attention import flex_attention_forward

# Nearly every case would need a compilation of its own, and after eight of those torch runs this form anyway.
torch.compiler.set_stance("force_eager")
IS_ON_CPU = os.environ.get("ATTEST_DEVICE", "cpu") == "cpu"


class Attention(TransformersAttention):
    supports = "not backward and not sinks" if IS_ON_CPU else ""
    conventions = dict.fromkeys(["empty_rows", "nonfinite_inputs", "invalid_calls", "zero_sizes"], "any")

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        attn_mask: Tensor | None = None,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
        softcap: float | None = None,
        sinks: Tensor | None = None,
    ) -> Any:
        mask = additive_mask(q, k, attn_mask, is_causal)
        keywords = {"scaling": scale, "softcap": softcap or None, "s_aux": sinks}
        if mask is not None:
            mask = mask.expand(len(q), -1, q.shape[2], k.shape[2])
        # It reads only the first head of a mask.
        if mask is not None and mask.shape[1] > 1:
            mask, keywords["position_bias"] = None, mask
        return self.run(flex_attention_forward, q, k, v, mask, **keywords)


attention = Attention()
