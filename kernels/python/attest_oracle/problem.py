"""A call's tensors in float64, as [batch, KV head, head of the group, row, column]."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator, NamedTuple

import torch
from torch import Tensor

ELEMENTS_OF_A_GROUP = 1 << 26  # Of its keys.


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
    """A whole dense batch, or some sequences of a ragged one that have equally many queries."""

    model: Model
    sequences: list[int]
    picked: Tensor | slice  # The same, as an index on the device.
    q: Tensor
    k: Tensor
    v: Tensor
    key_ranges: Tensor  # [sequence, 1, 1, query, begin and end]; in a dense batch, one sequence stands for all.
    host_ranges: Tensor
    key_counts: Tensor | int
    diagonals: Tensor | None  # The key at each sequence's first query.
    mask: Tensor | None
    grad_out: Tensor | None
    slopes: Tensor | None
    sinks: Tensor | None

    def rows_of(self, padded: Tensor) -> Tensor:
        """Its part of a [B,H,S,D] output."""
        return padded[self.picked, :, : None if self.grad_out is not None else self.q.shape[3]]


def _groups(lengths: list[list[int]], elements_of_a_key: int) -> list[list[int]]:
    """A launch costs more than a short sequence's arithmetic, so sequences with equal queries share theirs."""
    groups: list[list[int]] = []
    for b in sorted(range(len(lengths)), key=lengths.__getitem__):
        queries, keys = lengths[b]
        is_like_the_last = groups and lengths[groups[-1][0]][0] == queries
        if is_like_the_last and (len(groups[-1]) + 1) * keys * elements_of_a_key <= ELEMENTS_OF_A_GROUP:
            groups[-1].append(b)
        elif queries > 0:
            groups.append([b])
    return groups


def problems_in(inputs: dict[str, Tensor], on_host: dict[str, Tensor]) -> Iterator[Problem]:
    model = Model(*(x for name in ("model", "serving_model") if name in on_host for x in on_host[name].tolist()))
    batch, kv_heads, kv_len, size = inputs["k"].shape
    q_len, device = inputs["q"].shape[2], inputs["q"].device

    def grouped(tensor: Tensor) -> Tensor:
        return tensor.unsqueeze(1) if tensor.shape[1] == 1 else tensor.unflatten(1, (kv_heads, -1))

    def real(name: str, picked: Tensor | slice, rows: int) -> Tensor:
        stored = inputs[name]
        # Not every 8-bit type can be indexed.
        part = stored.view(torch.int8) if stored.element_size() == 1 else stored
        part = part[picked, :, :rows].view(stored.dtype)
        values = grouped(part.to(torch.float64, memory_format=torch.contiguous_format))
        if name + "_descale" not in inputs:
            return values
        scales = inputs[name + "_descale"][picked, :, :rows][:, :, None, :, :, None]
        return (torch.unflatten(values, -1, (scales.shape[-2], -1)) * scales).flatten(-2)

    mask = grouped(inputs["mask"].expand(-1, -1, q_len, kv_len)) if "mask" in inputs else None
    slopes, sinks = (
        inputs[name].view(1, kv_heads, -1, 1, 1) if name in inputs else None for name in ("alibi_slopes", "sinks")
    )

    def problem(sequences: list[int], picked: Tensor | slice, queries: int, keys: int, ranges: Tensor) -> Problem:
        return Problem(
            model=model,
            sequences=sequences,
            picked=picked,
            q=real("q", picked, queries),
            k=real("k", picked, keys),
            v=real("v", picked, keys),
            key_ranges=ranges.to(device, non_blocking=True)[:, None, None],
            host_ranges=ranges,
            key_counts=inputs["lengths"][picked, 1].view(-1, 1, 1, 1, 1) if "lengths" in inputs else keys,
            diagonals=None if slopes is None else inputs["diagonals"][picked].view(-1, 1, 1, 1, 1),
            mask=mask,
            grad_out=real("grad_out", picked, queries) if "grad_out" in inputs else None,
            slopes=slopes,
            sinks=sinks,
        )

    if "lengths" not in inputs:
        yield problem(list(range(batch)), slice(None), q_len, kv_len, on_host["key_ranges"][None])
        return
    lengths = on_host["lengths"].tolist()
    ranges = on_host["key_ranges"].split([queries for queries, _ in lengths])
    for group in _groups(lengths, kv_heads * size):
        picked = torch.tensor(group).to(device, non_blocking=True)
        queries, most_keys = lengths[group[-1]]
        yield problem(group, picked, queries, most_keys, torch.stack([ranges[b] for b in group]))
