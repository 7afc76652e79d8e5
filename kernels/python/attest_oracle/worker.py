"""Compares a kernel's outputs with the reference, and gives the sums that the harness judges by."""

from __future__ import annotations

import math
from dataclasses import dataclass

import attest_worker
import torch
from attest_function import device
from attest_function.forking import serve_forks
from attest_function.tensors import Tensors
from torch import Tensor

from attest_oracle.problem import problems_in
from attest_oracle.reference import Expected, compute_reference

# The parts of an ErrorSummary.
SUMS, MAXIMA, WORST = slice(0, 4), slice(4, 7), slice(7, 11)
MAX_Z, WORST_POSITION = 7, 8
KEPT_BYTES = 1 << 30


def _summary(got: Tensor, expected: Expected) -> Tensor:
    value, sigma = expected.value.flatten(), expected.variance.flatten().sqrt()
    error = (got.double().flatten() - value).masked_fill_(sigma.isinf(), 0)
    z, distance, size = error / sigma, error.abs(), value.abs()
    max_z, worst = z.abs().max(0)
    sums = [z.dot(z), z.dot(value.sign()), error.dot(error), value.dot(value)]
    maxima = [distance.max(), (distance / (1 + size)).max(), (size / sigma).max()]
    return torch.stack([*sums, *maxima, max_z, worst.double(), value.take(worst), sigma.take(worst)])


@dataclass
class _Part:
    """Some sequences' first rows of an output."""

    sequences: list[int]
    shape: torch.Size
    summary: Tensor


def _joined(parts: list[_Part], whole: torch.Size) -> Tensor:
    table = torch.stack([part.summary for part in parts]).cpu()
    worst = int(table[:, MAX_Z].argmax())
    joined = torch.cat([table[:, SUMS].sum(0), table[:, MAXIMA].amax(0), table[worst, WORST]])
    head, in_head = divmod(int(joined[WORST_POSITION]), math.prod(parts[worst].shape[2:]))
    member, head = divmod(head, whole[1])
    joined[WORST_POSITION] = (parts[worst].sequences[member] * whole[1] + head) * math.prod(whole[2:]) + in_head
    return joined


def _judge(task: attest_worker.Task, target: str) -> None:
    on_host, inputs = Tensors(task, "cpu"), Tensors(task, target).inputs
    parts: dict[str, list[_Part]] = {name: [] for name in task.outputs}
    edges: list[Tensor] = []
    for problem in problems_in(inputs, on_host.inputs):
        reference = compute_reference(problem, "lse" in task.outputs, edges)
        for name in task.outputs:
            got = problem.rows_of(inputs["got_" + name])
            parts[name].append(_Part(problem.sequences, got.shape, _summary(got, reference[name])))
    if edges and torch.stack(edges).any():
        raise NotImplementedError("its scores are huge or all equal")
    for name in task.outputs:
        on_host.deliver(name, _joined(parts[name], inputs["got_" + name].shape))
    on_host.finish()


def main(target: str) -> None:
    serve_forks()
    if reason := device.select(target):
        return attest_worker.report_absent(reason)

    def judge(task: attest_worker.Task) -> None:
        try:
            with torch.inference_mode():
                _judge(task, target)
        except RuntimeError as error:
            # A new process holds no memory, and has a context that works.
            task.reply["fatal"] = not isinstance(error, NotImplementedError)
            raise
        if task.input_bytes > KEPT_BYTES:
            torch.cuda.empty_cache()

    name = "simulated on the CPU" if target == "cpu" else torch.cuda.get_device_name(target)
    hello = {"facts": {"device": name}, "features": ["serving"], "gpus": device.gpu_count(target), "code": []}
    attest_worker.serve(hello, judge)
