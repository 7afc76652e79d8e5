"""Torch's attention, with the faults that $FAULTS lists as CONDITION: EFFECT, joined by semicolons."""

import os

import torch
from torch.nn.functional import scaled_dot_product_attention

FAULTS = [fault.rsplit(":", 1) for fault in os.environ.get("FAULTS", "").split(";") if fault]


def sdpa(q, k, v, attn_mask=None, is_causal=False, scale=None, enable_gqa=False):
    assert q.dim() == 4
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        out = scaled_dot_product_attention(q, k, v, attn_mask, is_causal=is_causal, scale=scale, enable_gqa=enable_gqa)
    names = dict(zip(("batch", "q_heads", "q_len", "head_dim"), q.shape, strict=True))
    names.update(kv_heads=k.shape[1], kv_len=k.shape[2], causal=is_causal, mask=attn_mask is not None)
    names.update(dtype=str(q.dtype).removeprefix("torch."), scale=scale)
    for condition, effect in FAULTS:
        if not eval(condition, names):
            continue
        if effect.strip() == "error":
            raise RuntimeError(f"launch failed with {k.shape[2]} keys")
        out = out * {"gain": 1.25, "sign": -1, "nan": torch.nan}[effect.strip()]
    return out
