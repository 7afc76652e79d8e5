"""Kernels that take one type and a few head sizes, as production kernels do. SIZES and TYPES choose which."""

import math
import os

import torch

SIZES = [int(size) for size in os.environ.get("SIZES", "128").split(",")]
TYPES = [getattr(torch, name) for name in os.environ.get("TYPES", "bfloat16").split(",")]


def _attend(q, k, v, is_causal=False, scale=None, enable_gqa=False, attn_mask=None):
    if log := os.environ.get("CALL_LOG"):
        with open(log, "a") as file:
            print(q.dtype, q.shape[-1], file=file)
    assert q.dtype in TYPES
    assert q.shape[-1] == v.shape[-1] and q.shape[-1] in SIZES, "unsupported head size"
    if enable_gqa:
        k, v = (x.repeat_interleave(q.shape[1] // k.shape[1], 1) for x in (k, v))
    scores = q.float() @ k.float().mT * (q.shape[-1] ** -0.5 if scale is None else scale)
    if is_causal:
        scores = scores.masked_fill(torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1), -math.inf)
    if attn_mask is not None:
        scores = scores.masked_fill(~attn_mask, -math.inf) if attn_mask.dtype == torch.bool else scores + attn_mask
    return (scores.softmax(-1) @ v.float()).to(q.dtype)


def sound(q, k, v, is_causal=False, scale=None, enable_gqa=False):
    return _attend(q, k, v, is_causal, scale, enable_gqa)


def asserts_no_mask(q, k, v, attn_mask=None, dropout_p=0, is_causal=False, scale=None, enable_gqa=False):
    assert attn_mask is None and dropout_p == 0 and not q.requires_grad
    assert q.is_contiguous() and k.stride(-1) == 1
    return _attend(q, k, v, is_causal, scale, enable_gqa)


def nan_for_empty_rows(q, k, v, attn_mask=None, is_causal=False):
    return _attend(q, k, v, is_causal, attn_mask=attn_mask)


def declares_nan(q, k, v, attn_mask=None):
    return _attend(q, k, v, attn_mask=attn_mask)


declares_nan.conventions = {"empty_rows": "nan"}


def spoils_a_row_beside_an_empty_one(q, k, v, attn_mask=None):
    out = _attend(q, k, v, attn_mask=attn_mask)
    if out.isnan().any():
        out[:, :, 0] *= 2
    return out


def refuses_long_keys(q, k, v, is_causal=False):
    if k.shape[2] > 2048:
        raise NotImplementedError("too many keys")
    return _attend(q, k, v, is_causal)


def drops_a_tail(q, k, v, is_causal=False):
    keys = 128 if k.shape[2] == 129 else k.shape[2]
    return _attend(q, k[:, :, :keys], v[:, :, :keys], is_causal)


def crashes_at_80(q, k, v):
    if q.shape[-1] == 80:
        os.abort()
    return _attend(q, k, v)


def always_raises(q, k, v):
    raise RuntimeError("nothing works")


def falls_back(q, k, v):
    if k.shape[2] > 64:
        return torch.ops.aten.scaled_dot_product_attention(q, k, v)
    return _attend(q, k, v)


def hides_a_fault_behind_a_fallback(q, k, v):
    if q.dtype == torch.bfloat16 and q.shape[-1] == v.shape[-1] == 128 and q.shape[1] == k.shape[1]:
        return _attend(q, k[:, :, :256], v[:, :, :256])
    return torch.ops.aten.scaled_dot_product_attention(q, k, v)


def has_a_softcap_only_if_causal(q, k, v, is_causal=False, softcap=0):
    assert is_causal or not softcap
    return _attend(q, k, v, is_causal)


def only_causal(q, k, v, is_causal=False):
    assert is_causal
    return _attend(q, k, v, is_causal)


_buffers = {}


def reuses_its_buffer(q, k, v):
    out = _attend(q, k, v)
    return _buffers.setdefault(out.shape, out).copy_(out)


def has_many_faults(q, k, v, is_causal=False, scale=None, attn_mask=None):
    """NaN for empty rows, a crash, a dozen errors, and a wrong value in a single shape."""
    out = _attend(q, k, v, is_causal, scale, attn_mask=attn_mask)
    if q.shape[2] == 33 and k.shape[2] == 7:
        os.abort()
    if q.shape[2] in (63, 65, 128, 200, 256) and attn_mask is None:
        raise RuntimeError("fault " + "abcdefghijklmnopqrstuvwxyz"[(q.shape[2] + is_causal) % 26] + "\n" * 20 + "end")
    return out * 2 if k.shape[2] == 513 else out


def int8_scores(q, k, v, is_causal=False):
    """q and k are quantised inside, with a scale for each head."""
    assert q.dtype == torch.float16 and q.shape[-1] == v.shape[-1] == 64 and not q.requires_grad

    def rounded(x):
        step = x.float().abs().amax((2, 3), True).clamp(min=1e-30) / 127
        return (x / step).round() * step

    return torch.nn.functional.scaled_dot_product_attention(
        rounded(q), rounded(k), v.float(), is_causal=is_causal
    ).half()
