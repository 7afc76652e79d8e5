"""Compares a kernel's outputs with the reference, and gives the sums that the harness judges by."""

from __future__ import annotations

from dataclasses import dataclass

import attest_worker
import torch
from attest_function import device
from attest_function.forking import serve_forks
from attest_function.tensors import Tensors, view_of
from torch import Tensor

from attest_oracle.problem import problems_in
from attest_oracle.reference import Expected, compute_reference

# The parts of an ErrorSummary.
SUMS, MAXIMA, WORST = slice(0, 4), slice(4, 7), slice(7, 11)
MAX_Z, WORST_POSITION = 7, 8
KEPT_BYTES = 1 << 30


def _summary(got: Tensor, expected: Expected) -> Tensor:
    value, sigma = expected.value.flatten(), expected.variance.flatten().sqrt()
    error = got.double().flatten() - value
    error.masked_fill_(sigma.isinf() & ~error.isnan(), 0)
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


def _joined(parts: list[_Part], table: Tensor) -> Tensor:
    """`table` has each part's summary."""
    worst = int(table[:, MAX_Z].argmax())
    joined = torch.cat([table[:, SUMS].sum(0), table[:, MAXIMA].amax(0), table[worst, WORST]])
    _, heads, rows, columns = parts[worst].shape
    head, in_head = divmod(int(joined[WORST_POSITION]), rows * columns)
    member, head = divmod(head, heads)
    most_rows = max(part.shape[2] for part in parts)
    joined[WORST_POSITION] = (parts[worst].sequences[member] * heads + head) * most_rows * columns + in_head
    return joined


def _judge(task: attest_worker.Task, target: str) -> None:
    on_host = Tensors(task, "cpu")
    region = on_host.regions()[0].to(target, non_blocking=True)
    inputs = {name: view_of(region, ref) for name, ref in task.inputs.items()}
    parts: dict[str, list[_Part]] = {name: [] for name in task.outputs}
    edges = [region.new_zeros((), dtype=torch.bool)]
    for problem in problems_in(inputs, on_host.inputs):
        reference = compute_reference(problem, "lse" in task.outputs, edges)
        for name in task.outputs:
            got = problem.rows_of(inputs["got_" + name])
            parts[name].append(_Part(problem.sequences, got.shape, _summary(got, reference[name])))
    # Everything is launched before the first wait, since each wait is for another turn on the GPU.
    tables = {name: torch.stack([part.summary for part in parts[name]]) for name in task.outputs}
    if torch.stack(edges).any():
        raise NotImplementedError("its scores are huge or all equal")
    for name, table in tables.items():
        on_host.deliver(name, _joined(parts[name], table.cpu()))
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
