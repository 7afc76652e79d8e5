"""What `attest repro --export` copies into a script that repeats a function's call."""

from __future__ import annotations

from math import nan
from typing import Any

import torch

from attest_function.script_tensors import is_wrong


def results(returned: Any, out: Any = None, grad_out: Any = None, **leaves: torch.Tensor) -> dict[str, Any]:
    found = dict(zip(("out", "lse"), returned if isinstance(returned, tuple) else [returned]))
    if found["out"] is None:
        found["out"] = out
    if leaves:
        gradients = torch.autograd.grad(found["out"], list(leaves.values()), grad_out, allow_unused=True)
        found.update({name: torch.zeros_like(x) if g is None else g for (name, x), g in zip(leaves.items(), gradients)})
    return found


def count_faults(found: dict[str, Any], wanted: dict[str, tuple[torch.Tensor, torch.Tensor]]) -> int:
    """`wanted` has each output's float64 values and tolerances. A result may lack rows that are not checked."""
    faults = 0
    for name, (want, tolerance) in wanted.items():
        got = torch.full_like(want, nan)
        got[tuple(map(slice, found[name].shape))] = found[name].detach()
        faults += is_wrong(name, got, want, tolerance)
    return faults
