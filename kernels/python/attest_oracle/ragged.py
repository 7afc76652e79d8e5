"""Deals a ragged batch's sequences into groups, each of which is computed as one padded batch."""

from __future__ import annotations

import itertools

import torch
from torch import Tensor

ELEMENTS_OF_A_GROUP = 1 << 26  # Of its queries, or of its keys.
SCORES_OF_A_LAUNCH = 1 << 22  # Launching a group's operations takes as long as to compute so many scores.


def groups_of(queries: list[int], keys: list[int], q_heads: int, kv_heads: int, size: int) -> list[list[int]]:
    """A sequence joins the last group if the padding costs less than launches of its own."""

    def scores(count: int, rows: int, columns: int) -> int:
        return count * columns * (q_heads * rows + kv_heads * size)

    groups: list[list[int]] = []
    count = rows = columns = 0
    for b in sorted((b for b in range(len(queries)) if queries[b]), key=lambda b: (queries[b], keys[b])):
        widest = max(columns, keys[b])
        padding = scores(count + 1, queries[b], widest) - scores(count, rows, columns) - scores(1, queries[b], keys[b])
        elements = (count + 1) * size * max(q_heads * queries[b], kv_heads * widest)
        if not groups or padding > SCORES_OF_A_LAUNCH or elements > ELEMENTS_OF_A_GROUP:
            groups.append([])
            widest = keys[b]
        groups[-1].append(b)
        count, rows, columns = len(groups[-1]), queries[b], widest
    return groups


class Rows:
    """Takes a group's [B,H,S,D] from a packed [1,H,T,D]. A short sequence is padded with the rows that follow it."""

    def __init__(self, counts: list[int], group: list[int], device: torch.device) -> None:
        starts = [0, *itertools.accumulate(counts)]
        table = torch.tensor([group, [starts[b] for b in group], [counts[b] for b in group]])
        self.sequences, first_rows, self.counts = table.to(device, non_blocking=True)
        self._is_even = len({counts[b] for b in group}) == 1
        self._steps = torch.arange(max(counts[b] for b in group), device=device)
        self._index = (first_rows[:, None] + self._steps).clamp_(max=starts[-1] - 1)

    def __call__(self, packed: Tensor) -> Tensor:
        # Not every 8-bit type can be indexed.
        plain = packed.view(torch.int8) if packed.element_size() == 1 else packed
        return plain[0, :, self._index].transpose(0, 1).view(packed.dtype)

    def padding(self) -> Tensor | None:
        """As [B,1,1,S,1], or None if there is none."""
        return None if self._is_even else (self._steps >= self.counts[:, None])[:, None, None, :, None]
