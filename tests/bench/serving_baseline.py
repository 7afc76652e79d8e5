"""What vLLM's own tests do: random tensors on the GPU, a loop over the sequences in torch, and a fixed tolerance.

usage: serving_baseline.py CASES.json vllm-flash-attn|vllm-triton. Prints its seconds by stage as JSON.
"""

from __future__ import annotations

import itertools
import json
import sys
from typing import Any

from stages import seconds, stage

with stage("start"):
    import torch
    from torch import Tensor

    if sys.argv[2] == "vllm-triton":
        from vllm.v1.attention.ops.triton_unified_attention import unified_attention as kernel
    else:
        from vllm.vllm_flash_attn import flash_attn_varlen_func as kernel

POOL_PAGES = 2048
OWN_KEYWORDS = (
    {"q_descale": None, "k_descale": None, "v_descale": None} if sys.argv[2] == "vllm-triton" else {"fa_version": 3}
)


def reference(q: Tensor, k_pool: Tensor, v_pool: Tensor, pages: Tensor, length: int) -> Tensor:
    group = q.shape[1] // k_pool.shape[2]
    k, v = (pool[pages].flatten(0, 1)[:length].repeat_interleave(group, 1) for pool in (k_pool, v_pool))
    scores = torch.einsum("qhd,khd->hqk", q * q.shape[2] ** -0.5, k).float()
    hidden = torch.ones(len(q), length, dtype=torch.bool).triu(length - len(q) + 1)
    return torch.einsum("hqk,khd->qhd", scores.masked_fill(hidden, -torch.inf).softmax(-1).to(v.dtype), v)


def check(step: dict[str, Any]) -> None:
    queries, keys = zip(*(map(int, sequence.split("/")) for sequence in step["seqs"].split("+")))
    starts, page_size, size = [0, *itertools.accumulate(queries)], step["page_size"], step["head_dim"]
    with stage("inputs"):
        q = torch.randn(starts[-1], step["q_heads"], size, dtype=torch.bfloat16)
        k, v = torch.randn(2, POOL_PAGES, page_size, step["kv_heads"], size, dtype=torch.bfloat16)
        table = torch.randint(POOL_PAGES, (len(keys), -(-max(keys) // page_size)), dtype=torch.int32)
        out = torch.empty_like(q)
    with stage("kernel"):
        kernel(
            q=q,
            k=k,
            v=v,
            out=out,
            cu_seqlens_q=torch.tensor(starts, dtype=torch.int32),
            seqused_k=torch.tensor(keys, dtype=torch.int32),
            max_seqlen_q=max(queries),
            max_seqlen_k=max(keys),
            softmax_scale=size**-0.5,
            causal=True,
            window_size=(-1, -1),
            block_table=table,
            softcap=0,
            **OWN_KEYWORDS,
        )
    with stage("oracle"):
        expected = [
            reference(q[starts[b] : starts[b + 1]], k, v, table[b, : -(-length // page_size)], length)
            for b, length in enumerate(keys)
        ]
    with stage("compare"):
        torch.testing.assert_close(out, torch.cat(expected), atol=3e-2, rtol=2e-2)


torch.set_default_device("cuda")
with open(sys.argv[1]) as file:
    for each in json.load(file)["cases"]:
        check(each)
print(json.dumps(seconds))
