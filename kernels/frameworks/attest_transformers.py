"""Calls an attention implementation of Hugging Face Transformers as a model's layer does."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any, Callable

import torch
import transformers
from torch import Tensor


def additive_mask(q: Tensor, k: Tensor, mask: Tensor | None, is_causal: bool) -> Tensor | None:
    """As Transformers makes it for the implementations that have no causal flag."""
    if is_causal:
        mask = torch.ones(q.shape[2], k.shape[2], dtype=torch.bool, device=q.device).tril()
    if mask is None:
        return None
    if mask.dtype == torch.bool:
        mask = torch.zeros_like(mask, dtype=q.dtype).masked_fill(~mask, torch.finfo(q.dtype).min)
    return mask[(None,) * (4 - mask.dim())]


class TransformersAttention:
    versions = {"transformers": transformers.__version__}

    @staticmethod
    def run(
        implementation: Callable[..., Any], q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, **keywords: Any
    ) -> Any:
        groups = q.shape[1] // max(k.shape[1], 1)
        layer = SimpleNamespace(num_key_value_groups=groups, training=bool(keywords.get("dropout")))
        if keywords["scaling"] is None:
            keywords["scaling"] = max(q.shape[-1], 1) ** -0.5
        return implementation(layer, q, k, v, mask, **keywords)[0].transpose(1, 2)
