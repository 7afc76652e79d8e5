"""The grid and tolerance of vLLM's own test of its kernel, at head size 128. It exits with 1 at the first failure."""

from __future__ import annotations

import itertools
import os
import sys

import torch
from vllm.v1.attention.ops.triton_unified_attention import unified_attention

STEPS = [[(1, 1328), (5, 18), (129, 463)], [(1, 523), (1, 37), (1, 2011)]]
HEADS = [(4, 4), (8, 2), (5, 1)]
WINDOWS = [0, 64, 128, 256]
SOFTCAPS = [0.0, 50.0]
SPLIT_THRESHOLDS = [0, 8]
SIZE, PAGES, PAGE_SIZE, SEGMENTS = 128, 2048, 16, 16
# Triton's interpreter has no bfloat16.
DEVICE, DTYPE = ("cpu", torch.float16) if os.environ.get("TRITON_INTERPRET") == "1" else ("cuda", torch.bfloat16)


def reference(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, window: int, softcap: float) -> torch.Tensor:
    k, v = (each.float().repeat_interleave(q.shape[1] // each.shape[1], 1) for each in (k, v))
    scores = torch.einsum("qhd,khd->hqk", q.float(), k) * SIZE**-0.5
    if softcap:
        scores = softcap * torch.tanh(scores / softcap)
    behind = torch.arange(len(k) - len(q), len(k))[:, None] - torch.arange(len(k))
    hidden = (behind < 0) | (behind >= (window or len(k)))
    return torch.einsum("hqk,khd->qhd", scores.masked_fill(hidden, -torch.inf).softmax(-1), v)


def passes(step: list[tuple[int, int]], heads: tuple[int, int], window: int, softcap: float, threshold: int) -> bool:
    torch.manual_seed(0)
    queries, keys = zip(*step, strict=True)
    q = torch.randn(sum(queries), heads[0], SIZE, dtype=DTYPE)
    k, v = torch.randn(2, PAGES, PAGE_SIZE, heads[1], SIZE, dtype=DTYPE)
    table = torch.randint(PAGES, (len(step), -(-max(keys) // PAGE_SIZE)), dtype=torch.int32)
    out, segments = torch.empty_like(q), (threshold, heads[0], SEGMENTS)
    unified_attention(
        q=q,
        k=k,
        v=v,
        out=out,
        cu_seqlens_q=torch.tensor([0, *itertools.accumulate(queries)], dtype=torch.int32),
        max_seqlen_q=max(queries),
        seqused_k=torch.tensor(keys, dtype=torch.int32),
        max_seqlen_k=max(keys),
        softmax_scale=SIZE**-0.5,
        causal=True,
        window_size=(window - 1, 0) if window else (-1, -1),
        block_table=table,
        softcap=softcap,
        q_descale=None,
        k_descale=None,
        v_descale=None,
        seq_threshold_3D=threshold,
        num_par_softmax_segments=SEGMENTS,
        softmax_segm_output=torch.empty(*segments, SIZE),
        softmax_segm_max=torch.empty(segments),
        softmax_segm_expsum=torch.empty(segments),
    )
    expected = [
        reference(own, k[pages].flatten(0, 1)[:length], v[pages].flatten(0, 1)[:length], window, softcap)
        for own, pages, length in zip(q.split(queries), table, keys, strict=True)
    ]
    return torch.allclose(out.float(), torch.cat(expected), atol=1.5e-2, rtol=1e-2)


def main(every: int) -> None:
    torch.set_default_device(DEVICE)
    grid = list(itertools.product(STEPS, HEADS, WINDOWS, SOFTCAPS, SPLIT_THRESHOLDS))
    sys.exit(0 if all(passes(*point) for point in grid[::every]) else 1)
