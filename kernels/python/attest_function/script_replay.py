"""What `attest repro --export` copies into a script that repeats a function's call."""

from __future__ import annotations

from math import nan
from typing import Any

import torch

from attest_function.script_tensors import is_wrong


def bytes_of(inputs: list[torch.Tensor]) -> list[torch.Tensor]:
    return [x.detach().flatten().clone(memory_format=torch.contiguous_format).view(torch.uint8) for x in inputs]


def results(returned: Any, out: Any = None, grad_out: Any = None, **leaves: torch.Tensor) -> dict[str, Any]:
    found = dict(zip(("out", "lse"), returned if isinstance(returned, tuple) else [returned]))
    if found["out"] is None:
        found["out"] = out
    if leaves:
        gradients = torch.autograd.grad(found["out"], list(leaves.values()), grad_out, allow_unused=True)
        found.update({name: torch.zeros_like(x) if g is None else g for (name, x), g in zip(leaves.items(), gradients)})
    return found


def count_faults(found: dict[str, Any], wanted: dict[str, tuple[torch.dtype, torch.Tensor, torch.Tensor]]) -> int:
    """`wanted` has each output's type, float64 values and tolerances. A result may lack rows that are not checked."""
    faults = 0
    for name, (dtype, want, tolerance) in wanted.items():
        result = found.get(name)
        assert isinstance(result, torch.Tensor), f"there is no {name}"
        assert result.dtype == dtype, f"{name} has the type {result.dtype}, not {dtype}"
        fits = result.dim() == want.dim() and all(own <= size for own, size in zip(result.shape, want.shape))
        assert fits, f"{name} has the shape {result.shape}, not {want.shape}"
        got = torch.full_like(want, nan)
        got[tuple(map(slice, result.shape))] = result.detach()
        faults += is_wrong(name, got, want, tolerance)
    return faults
