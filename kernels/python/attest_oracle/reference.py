"""The float64 outputs and their modelled errors. Names follow docs/error-model.md."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from attest_oracle.problem import Problem
from attest_oracle.weights import Block, Weigher, row_sum, times

SCORES_PER_BLOCK = 1 << 24


class Expected(NamedTuple):
    """An element whose variance is infinite may be anything but NaN."""

    value: Tensor
    variance: Tensor


def _filled(like: Tensor, columns: int, variance: float = 0) -> Expected:
    shape = (*like.shape[:-1], columns)
    return Expected(like.new_zeros(shape), like.new_full(shape, variance))


class Forward:
    def __init__(self, problem: Problem, has_lse: bool) -> None:
        model = self._model = problem.model
        self._v = problem.v
        self.v2 = problem.v.square()
        self._least_variance = model.t + model.output_step**2 / 12
        self.outputs = {"out": _filled(problem.q, problem.v.shape[-1], self._least_variance)}
        if has_lse:
            self.outputs["lse"] = _filled(problem.q, 1, torch.inf)

    def add(self, block: Block) -> Tensor:
        """Returns the part of var(out) that the model calls `own`."""
        model, v2 = self._model, self.v2[..., block.keys, :]
        o, spread, sum_p2 = times(block.p, self._v[..., block.keys, :]), times(block.p2, v2), row_sum(block.p2)
        o2, sums = o.square(), model.acc_keys + model.r_widened
        underflow = model.t + (model.weight_step * block.largest_weight).square() / 12
        own = (model.r + sums + model.output_roundoff**2 / 3) * o2 + sums * spread
        own += underflow * (block.visible @ v2) + self._least_variance
        self._set("out", block, o, own + block.w * (spread + o2 * sum_p2))
        if "lse" in self.outputs:
            variance = block.w - model.r_weight * (1 - sum_p2) + model.acc_keys + (2 * model.u32 * block.lse).square()
            lse, variance = block.lse.masked_fill(block.is_empty, 0), variance.masked_fill(block.is_empty, torch.inf)
            self._set("lse", block, lse, variance)
        return own

    def _set(self, name: str, block: Block, value: Tensor, variance: Tensor) -> None:
        self.outputs[name].value[..., block.rows, :] = value
        self.outputs[name].variance[..., block.rows, :] = variance


class Backward:
    def __init__(self, problem: Problem, grad_out: Tensor, v2: Tensor) -> None:
        self._problem, self._grad_out = problem, grad_out
        self._k2, self._v2 = problem.k.square(), v2
        # Each query head's part is kept apart, since each is rounded.
        by_key = problem.k.expand(-1, -1, problem.q.shape[2], -1, -1)
        self._dq = _filled(problem.q, problem.q.shape[-1])
        self._dk, self._dv = _filled(by_key, problem.k.shape[-1]), _filled(by_key, problem.v.shape[-1])

    def add(self, block: Block, own: Tensor) -> None:
        problem, model = self._problem, self._problem.model
        rows, keys = (..., block.rows, slice(None)), (..., block.keys, slice(None))
        a, c2 = model.acc_keys, model.scale**2
        underflow = model.t * max(1, c2)
        a_k, a_q = a + model.stored_dq * model.r / 2, model.acc_queries + model.stored_dkv * model.r / 2
        q, k, k2, d_out = problem.q[rows], problem.k[keys], self._k2[keys], self._grad_out[rows]
        q2, d_out2 = q.square(), d_out.square()

        dp = times(d_out, problem.v[keys].mT)
        p_dp = block.p * dp
        delta = row_sum(p_dp)
        delta2 = delta.square()
        var_delta = row_sum(d_out2 * own) + (a + model.acc_values) * delta2
        var_delta += block.w * (row_sum(p_dp.square_()) + delta2 * row_sum(block.p2))
        lead = dp.sub_(delta)
        ds = block.p * lead
        dq = self._dq.value[rows] = model.scale * times(ds, k)
        self._dk.value[keys] += ds.mT @ (model.scale * q)
        self._dv.value[keys] += block.p.mT @ d_out

        ds2 = ds.square_()
        # var(dS), but for the underflow of dS itself.
        variance = times(model.acc_values * d_out2, self._v2[keys].mT).add_(model.acc_values * delta2).mul_(block.p2)
        variance.addcmul_(ds2, block.w + a).addcmul_(lead.square_(), block.visible, value=model.t)
        visible_t = block.visible.expand(-1, -1, -1, q.shape[3], -1).mT
        self._dq.variance[rows] = (
            (model.r * (1 + model.stored_dq / 2) + a) * dq.square()
            + model.t * (1 + model.stored_dq)
            + underflow * (block.visible @ k2)
            + c2 * (times(variance, k2) + a_k * times(ds2, k2) + var_delta * times(block.p, k).square())
        )
        of_scores = variance.mT @ q2 + ds2.mT @ (a_q * q2) + block.p2.mT @ (var_delta * q2)
        self._dk.variance[keys] += c2 * of_scores + visible_t @ (underflow * q2)
        self._dv.variance[keys] += block.p2.mT @ ((block.w + a + a_q) * d_out2) + visible_t @ (model.t * d_out2)

    def outputs(self) -> dict[str, Expected]:
        return {"dq": self._dq, "dk": self._sum_of_group(self._dk), "dv": self._sum_of_group(self._dv)}

    def _sum_of_group(self, parts: Expected) -> Expected:
        model, variance = self._problem.model, parts.variance
        if parts.value.shape[2] > 1:
            variance = variance + (model.r + model.acc_queries) * parts.value.square() + model.t
        value = parts.value.sum(2, keepdim=True)
        relative = model.r * (1 + model.stored_dkv / 2) + model.acc_group
        of_sum = relative * value.square() + model.t * (1 + model.stored_dkv)
        return Expected(value, variance.sum(2, keepdim=True) + of_sum)


def compute_reference(problem: Problem, has_lse: bool, edges: list[Tensor]) -> dict[str, Expected]:
    """Adds to `edges` whether each block is beyond this model. To look at once would wait for the GPU."""
    weigher, forward = Weigher(problem), Forward(problem, has_lse)
    backward = None if problem.grad_out is None else Backward(problem, problem.grad_out, forward.v2)
    queries = problem.q.shape[3]
    step = max(SCORES_PER_BLOCK // max(problem.q.shape[:3].numel() * problem.k.shape[3], 1), 1)
    for first in range(0, queries, step):
        block = weigher.weigh(slice(first, min(first + step, queries)))
        if block is None and backward:
            raise NotImplementedError("a block of rows sees no key")
        if block is None:
            continue
        edges.append(block.is_at_edge)
        own = forward.add(block)
        if backward:
            backward.add(block, own)
    if problem.is_padding is not None:
        for expected in forward.outputs.values():
            expected.value.masked_fill_(problem.is_padding, 0)
            expected.variance.masked_fill_(problem.is_padding, torch.inf)
    return {**forward.outputs, **(backward.outputs() if backward else {})}
