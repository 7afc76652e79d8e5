"""A call's tensors in float64, as [batch, KV head, head of the group, row, column]."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator, NamedTuple

import torch
from torch import Tensor


class Model(NamedTuple):
    """ModelConstants, and then ServingConstants."""

    scale: float
    u32: float
    r: float
    t: float
    w: float
    acc_keys: float
    acc_values: float
    acc_queries: float
    acc_group: float
    stored_dq: float
    stored_dkv: float
    softcap: float = 0
    tanh_roundoff: float = 0
    sum_cutoff: float = 0
    r_weight: float = 0
    r_widened: float = 0
    operand_variance: float = 0
    drops_equal_columns: float = 0
    q_step: float = 0
    weight_step: float = 0
    output_roundoff: float = 0
    output_step: float = 0


@dataclass
class Problem:
    """A whole dense batch, or one sequence of a ragged one."""

    model: Model
    first_sequence: int
    q: Tensor
    k: Tensor
    v: Tensor
    key_ranges: Tensor
    host_ranges: Tensor
    diagonal: int  # The key at the first query's position.
    mask: Tensor | None
    grad_out: Tensor | None
    slopes: Tensor | None
    sinks: Tensor | None

    def rows_of(self, padded: Tensor) -> Tensor:
        """Its part of a [B,H,S,D] output."""
        rows = None if self.grad_out is not None else self.q.shape[3]
        return padded[self.first_sequence : self.first_sequence + len(self.q), :, :rows]


def problems_in(inputs: dict[str, Tensor], on_host: dict[str, Tensor]) -> Iterator[Problem]:
    model = Model(*(x for name in ("model", "serving_model") if name in on_host for x in on_host[name].tolist()))
    batch, kv_heads, kv_len = inputs["k"].shape[:3]
    q_len = inputs["q"].shape[2]

    def grouped(tensor: Tensor) -> Tensor:
        return tensor.unsqueeze(1) if tensor.shape[1] == 1 else tensor.unflatten(1, (kv_heads, -1))

    def real(name: str, sequences: slice, rows: int) -> Tensor:
        values = grouped(inputs[name][sequences, :, :rows].to(torch.float64, memory_format=torch.contiguous_format))
        if name + "_descale" not in inputs:
            return values
        scales = inputs[name + "_descale"][sequences, :, None, :rows, :, None]
        return (torch.unflatten(values, -1, (scales.shape[-2], -1)) * scales).flatten(-2)

    mask = grouped(inputs["mask"].expand(-1, -1, q_len, kv_len)) if "mask" in inputs else None
    slopes, sinks = (
        inputs[name].view(1, kv_heads, -1, 1, 1) if name in inputs else None for name in ("alibi_slopes", "sinks")
    )
    lengths, size = (on_host["lengths"].tolist(), 1) if "lengths" in inputs else ([(q_len, kv_len)], batch)
    first_row = 0
    for b, (queries, keys) in enumerate(lengths):
        sequences, rows = slice(b, b + size), slice(first_row, first_row + queries)
        first_row += queries
        if queries == 0:
            continue
        yield Problem(
            model=model,
            first_sequence=b,
            q=real("q", sequences, queries),
            k=real("k", sequences, keys),
            v=real("v", sequences, keys),
            key_ranges=inputs["key_ranges"][rows],
            host_ranges=on_host["key_ranges"][rows],
            diagonal=0 if slopes is None else int(on_host["diagonals"][b]),
            mask=mask,
            grad_out=real("grad_out", sequences, queries) if "grad_out" in inputs else None,
            slopes=slopes,
            sinks=sinks,
        )
