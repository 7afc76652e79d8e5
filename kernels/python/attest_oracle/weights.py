"""The exact softmax, and how uncertain each weight is. Names follow docs/error-model.md."""

from __future__ import annotations

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from attest_oracle.problem import Problem


def times(a: Tensor, of_keys: Tensor) -> Tensor:
    """A group's heads share their keys, so their rows go through one product."""
    return (a.flatten(2, 3) @ of_keys.squeeze(2)).view(*a.shape[:4], -1)


def row_sum(a: Tensor) -> Tensor:
    return a.sum(-1, keepdim=True)


@dataclass
class Block:
    """Some query rows of all heads, against the keys that any of them sees."""

    rows: slice
    keys: slice
    p: Tensor
    p2: Tensor
    w: Tensor
    visible: Tensor  # L, with size 1 along the dimensions in which it does not vary.
    is_empty: Tensor
    lse: Tensor
    largest_weight: Tensor  # A sink's too.
    is_at_edge: Tensor  # Where the model has further terms, which only the CPU oracle knows.


class Weigher:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        k = problem.k
        self._k_norms = torch.linalg.vector_norm(k, dim=-1).unsqueeze(-2)
        if problem.model.operand_variance:
            self._rounded_k2 = k.square()
            if problem.model.drops_equal_columns:
                is_real = torch.arange(k.shape[-2], device=k.device)[:, None] < problem.key_counts
                self._rounded_k2 *= ((k != k[..., :1, :]) & is_real).any(-2, keepdim=True)

    def weigh(self, rows: slice) -> Block | None:
        """None if no row sees a key."""
        problem, model = self._problem, self._problem.model
        ranges = problem.host_ranges[:, rows]
        (begin, least_end), (latest_begin, end) = ranges.amin((0, 1)).tolist(), ranges.amax((0, 1)).tolist()
        if end <= begin:
            return None
        keys, q = slice(begin, end), problem.q[..., rows, :]
        products = times(q * model.scale, problem.k[..., keys, :].mT)
        if model.softcap:
            products = (products / model.softcap).tanh_().mul_(model.softcap)
        is_ragged = latest_begin > begin or least_end < end
        s, seen = self._with_bias(products, rows, keys, is_ragged)
        hides = is_ragged or problem.mask is not None
        if hides:
            s = s.masked_fill(~seen, -math.inf)
        is_empty = ~seen.any(-1, keepdim=True)
        top = s.amax(-1, keepdim=True).masked_fill_(is_empty, 0)
        w_score, is_at_edge = self._score_variance(q, keys, products, seen, top.abs())

        if problem.sinks is not None:
            top = top.maximum(problem.sinks)
        p = s.sub_(top).exp_()
        total = row_sum(p) if problem.sinks is None else row_sum(p) + (problem.sinks - top).exp()
        share = total.reciprocal().masked_fill_(is_empty, 0)
        p *= share
        lse = top + total.log()
        return Block(rows, keys, p, p.square(), model.w + w_score, seen.double(), is_empty, lse, share, is_at_edge)

    def _with_bias(self, s: Tensor, rows: slice, keys: slice, is_ragged: bool) -> tuple[Tensor, Tensor]:
        """Also says which keys each row sees."""
        problem = self._problem
        key = torch.arange(keys.start, keys.stop, device=s.device).view(1, 1, 1, 1, -1)
        ranges = problem.key_ranges[..., rows, :]
        seen = (key >= ranges[..., :1]) & (key < ranges[..., 1:]) if is_ragged else key >= 0
        if problem.slopes is not None and problem.diagonals is not None:
            own_key = torch.arange(rows.start, rows.stop, device=s.device)[:, None] + problem.diagonals
            s = s - problem.slopes * (own_key - key).abs()
        if problem.mask is None:
            return s, seen
        mask = problem.mask[..., rows, keys]
        return (s + mask, seen & (mask > -math.inf)) if mask.is_floating_point() else (s, seen & mask)

    def _score_variance(
        self, q: Tensor, keys: slice, products: Tensor, seen: Tensor, top: Tensor
    ) -> tuple[Tensor, Tensor]:
        model, size = self._problem.model, q.shape[-1]

        def largest_seen(values: Tensor) -> Tensor:
            return torch.where(seen, values, 0).amax(-1, keepdim=True)

        q_norm, k_norm = torch.linalg.vector_norm(q, dim=-1, keepdim=True), largest_seen(self._k_norms[..., keys])
        norms = abs(model.scale) * q_norm * k_norm
        running_sum2 = top.minimum(norms).square()
        variance = (2 * model.u32 * (norms + top + model.softcap)).square()
        variance = variance.maximum(size * model.u32**2 / 3 * running_sum2)
        if model.sum_cutoff:
            variance += size * model.sum_cutoff**2 / 3 * running_sum2
        if model.tanh_roundoff:
            variance += (model.tanh_roundoff * largest_seen(products.abs())).square() / 3
        if model.operand_variance:
            terms = largest_seen(times(q.square(), self._rounded_k2[..., keys, :].mT))
            variance += model.operand_variance * model.scale**2 * terms
        if model.q_step:
            variance += (model.scale * model.q_step * k_norm).square() / 12
        is_at_edge = (variance > 1 / 256) | (q_norm * k_norm > 1e30)
        if self._problem.mask is not None:
            is_at_edge |= q_norm == 0
        return variance, is_at_edge.any()
