"""A Triton kernel as teams write them: it asserts on the type and the head size.

attest run pr --backend python:examples/triton_kernel.py:sdpa --device cuda
"""

from __future__ import annotations

import torch
import triton
import triton.language as tl

BLOCK = 64


@triton.jit  # type: ignore[untyped-decorator]
def _attend(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    q_len: tl.int32,
    kv_len: tl.int32,
    scale: tl.float32,
    CAUSAL: tl.constexpr,
    DIM: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    head = tl.program_id(0).to(tl.int64)
    queries = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.arange(0, DIM)[None, :]
    q_tile = tl.load(q + (head * q_len + queries) * DIM + columns, queries < q_len, 0.0)
    top = tl.full([BLOCK], float("-inf"), tl.float32)
    total = tl.zeros([BLOCK], tl.float32)
    sums = tl.zeros([BLOCK, DIM], tl.float32)
    for first in range(0, kv_len, BLOCK):
        keys = first + tl.arange(0, BLOCK)
        at = (head * kv_len + keys[:, None]) * DIM + columns
        k_tile = tl.load(k + at, keys[:, None] < kv_len, 0.0)
        v_tile = tl.load(v + at, keys[:, None] < kv_len, 0.0)
        scores = tl.where(keys[None, :] < kv_len, tl.dot(q_tile, tl.trans(k_tile)) * scale, float("-inf"))
        if CAUSAL:
            scores = tl.where(keys[None, :] <= queries, scores, float("-inf"))
        new_top = tl.maximum(top, tl.max(scores, 1))
        keep, weights = tl.exp(top - new_top), tl.exp(scores - new_top[:, None])
        total = total * keep + tl.sum(weights, 1)
        sums = sums * keep[:, None] + tl.dot(weights.to(tl.float16), v_tile)
        top = new_top
    total = tl.where(total == 0, 1.0, total)  # With no key at all, the output is 0.
    tl.store(out + (head * q_len + queries) * DIM + columns, (sums / total[:, None]).to(tl.float16), queries < q_len)


def sdpa(
    q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, is_causal: bool = False, scale: float | None = None
) -> torch.Tensor:
    batch, heads, q_len, dim = q.shape
    assert q.dtype == k.dtype == v.dtype == torch.float16
    assert dim in (64, 128)
    assert k.shape == v.shape == (batch, heads, k.shape[2], dim)
    q, k, v = q.contiguous(), k.contiguous(), v.contiguous()
    out = torch.empty_like(q)
    scale = dim**-0.5 if scale is None else float(scale)
    _attend[batch * heads, triton.cdiv(q_len, BLOCK)](q, k, v, out, q_len, k.shape[2], scale, is_causal, dim, BLOCK)
    return out
