"""A call's tensors in float64, as [batch, KV head, head of the group, row, column]."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Iterator, NamedTuple

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from attest_oracle.ragged import Rows, groups_of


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
    """A whole dense batch, or some sequences of a ragged one, padded to one size."""

    model: Model
    sequences: list[int]
    rows_of: Callable[[Tensor], Tensor]  # Its part of an output.
    is_padding: Tensor | None  # By query.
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


def _grouped(tensor: Tensor, kv_heads: int) -> Tensor:
    return tensor.unsqueeze(1) if tensor.shape[1] == 1 else tensor.unflatten(1, (kv_heads, -1))


def _real(stored: Tensor, scales: Tensor | None, kv_heads: int) -> Tensor:
    values = _grouped(stored.to(torch.float64, memory_format=torch.contiguous_format), kv_heads)
    if scales is None:
        return values
    scales = scales[:, :, None, : values.shape[3], :, None]
    return (torch.unflatten(values, -1, (scales.shape[-2], -1)) * scales).flatten(-2)


def _whole(tensor: Tensor) -> Tensor:
    return tensor


def problems_in(inputs: dict[str, Tensor], on_host: dict[str, Tensor]) -> Iterator[Problem]:
    model = Model(*(x for name in ("model", "serving_model") if name in on_host for x in on_host[name].tolist()))
    batch, kv_heads, kv_len, size = inputs["k"].shape
    (_, q_heads, q_len, _), device = inputs["q"].shape, inputs["q"].device
    mask = _grouped(inputs["mask"].expand(-1, -1, q_len, kv_len), kv_heads) if "mask" in inputs else None
    slopes, sinks = (
        inputs[name].view(1, kv_heads, -1, 1, 1) if name in inputs else None for name in ("alibi_slopes", "sinks")
    )

    def problem(sequences: list[int], ranges: Tensor, queries: Rows | None = None, keys: Rows | None = None) -> Problem:
        def of_each(name: str) -> Tensor | None:
            return None if name not in inputs else inputs[name] if queries is None else inputs[name][queries.sequences]

        def real(name: str, rows: Rows | None) -> Tensor:
            return _real((rows or _whole)(inputs[name]), of_each(name + "_descale"), kv_heads)

        diagonals = of_each("diagonals")
        return Problem(
            model=model,
            sequences=sequences,
            rows_of=queries or _whole,
            is_padding=queries.padding() if queries else None,
            q=real("q", queries),
            k=real("k", keys),
            v=real("v", keys),
            key_ranges=ranges.to(device, non_blocking=True)[:, None, None],
            host_ranges=ranges,
            key_counts=keys.counts.view(-1, 1, 1, 1, 1) if keys else kv_len,
            diagonals=None if diagonals is None else diagonals.view(-1, 1, 1, 1, 1),
            mask=mask,
            grad_out=real("grad_out", queries) if "grad_out" in inputs else None,
            slopes=slopes,
            sinks=sinks,
        )

    if "lengths" not in inputs:
        yield problem(list(range(batch)), on_host["key_ranges"][None])
        return
    query_counts, key_counts = on_host["lengths"].T.tolist()
    ranges = on_host["key_ranges"].split(query_counts)
    for group in groups_of(query_counts, key_counts, q_heads, kv_heads, size):
        padded_ranges = pad_sequence([ranges[b] for b in group], batch_first=True)
        yield problem(group, padded_ranges, Rows(query_counts, group, device), Rows(key_counts, group, device))
