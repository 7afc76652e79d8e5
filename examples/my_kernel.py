"""A plain attention function to try attest on:

attest run smoke --backend python:examples/my_kernel.py:sdpa
"""

from __future__ import annotations

import math

import torch


def sdpa(
    q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, is_causal: bool = False, scale: float | None = None
) -> torch.Tensor:
    """It takes no attn_mask or enable_gqa, so attest reports the cases that need them as unsupported."""
    wide = torch.promote_types(q.dtype, torch.float32)
    scale = 1 / math.sqrt(max(q.shape[-1], 1)) if scale is None else scale
    scores = scale * (q.to(wide) @ k.to(wide).transpose(-1, -2))
    if is_causal:
        future = torch.ones(scores.shape[-2:], dtype=torch.bool, device=q.device).triu(1)
        scores = scores.masked_fill(future, -math.inf)
    return (scores.softmax(-1) @ v.to(wide)).to(q.dtype)
