"""What `attest repro --export` copies into a script whose call is in torch's own signature."""

from __future__ import annotations

from math import inf
from typing import Any, Callable

import torch

from attest_function.script_tensors import is_wrong


def reference(
    q: Any, k: Any, v: Any, attn_mask: Any = None, is_causal: bool = False, scale: Any = None, **_: Any
) -> Any:
    """Attention as it is defined. A row with no visible key is zero."""
    if q.shape[-3] != k.shape[-3]:
        k, v = (x.repeat_interleave(q.shape[-3] // x.shape[-3], -3) for x in (k, v))
    scores = q @ k.mT * (max(q.shape[-1], 1) ** -0.5 if scale is None else scale)
    if is_causal:
        attn_mask = torch.ones(scores.shape[-2:], dtype=torch.bool, device=q.device).tril()
    if attn_mask is not None:
        scores = scores.masked_fill(~attn_mask, -inf) if attn_mask.dtype == torch.bool else scores + attn_mask
    hidden = (scores == -inf).all(-1, keepdim=True)
    return scores.masked_fill(hidden, 0).softmax(-1).masked_fill(hidden, 0) @ v


def outputs(function: Callable[..., Any], q: Any, k: Any, v: Any, grad_out: Any = None, **keywords: Any) -> Any:
    found = {"out": function(q, k, v, **keywords)}
    inputs = {"dq": q, "dk": k, "dv": v, "dmask": keywords.get("attn_mask")}
    leaves = {name: x for name, x in inputs.items() if x is not None and x.requires_grad}
    if leaves:
        gradients = torch.autograd.grad(found["out"], list(leaves.values()), grad_out, allow_unused=True)
        found.update({name: torch.zeros_like(x) if g is None else g for (name, x), g in zip(leaves.items(), gradients)})
    return found


def accepts(function: Callable[..., Any], *tensors: Any, **keywords: Any) -> bool:
    try:
        outputs(function, *tensors, **keywords)
    except Exception as error:
        print("The call raised", repr(error))
        return False
    print("The call was accepted")
    return True


def compare(function: Callable[..., Any], tolerance: dict[str, Any], *tensors: Any, **keywords: Any) -> int:
    """Counts the outputs that are wrong."""

    def in_float64(x: Any) -> Any:
        is_real = isinstance(x, torch.Tensor) and x.is_floating_point()
        return x.detach().to(torch.float64, copy=True).requires_grad_(x.requires_grad) if is_real else x

    copies = [in_float64(x) for x in tensors]
    wanted = outputs(reference, *copies, **{name: in_float64(x) for name, x in keywords.items()})
    found = outputs(function, *tensors, **keywords)
    assert all(torch.allclose(x.double(), y, 0, 0, True) for x, y in zip(tensors, copies)), "an input was changed"
    for name, got in found.items():
        assert name == "dmask" or got.dtype == tensors[0].dtype, f"{name} has the type {got.dtype}"
    return sum(is_wrong(name, found[name], want, tolerance[name]) for name, want in wanted.items())
