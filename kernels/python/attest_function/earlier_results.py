"""Notices a function that returns the same memory from two calls."""

from __future__ import annotations

import collections
from typing import Iterable

import torch

SMALL_BYTES = 1 << 20
SMALL_RESULTS_KEPT = 64


def _addresses(tensor: torch.Tensor) -> range:
    last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride()))
    return range(tensor.data_ptr(), tensor.data_ptr() + (last + 1) * tensor.element_size())


def _overlap(a: range, b: range) -> bool:
    return a.start < b.stop and b.start < a.stop


class EarlierResults:
    """Holds on to recent results as a caller would, so that no allocator can hand their memory out again."""

    def __init__(self) -> None:
        self._small: collections.deque[tuple[range, torch.Tensor]] = collections.deque(maxlen=SMALL_RESULTS_KEPT)
        self._large: collections.deque[tuple[range, torch.Tensor]] = collections.deque(maxlen=1)

    def is_reused(self, result: torch.Tensor, lent: Iterable[torch.Tensor]) -> bool:
        """Memory that the call was `lent` is the caller's to reuse."""
        if result.numel() == 0 or result.layout != torch.strided:
            return False
        own = _addresses(result)
        if any(_overlap(own, _addresses(region)) for region in lent):
            return False
        if any(_overlap(own, earlier) for earlier, _ in (*self._small, *self._large)):
            return True
        (self._small if result.untyped_storage().nbytes() <= SMALL_BYTES else self._large).append(
            (own, result.detach())
        )
        return False
