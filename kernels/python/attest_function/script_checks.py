"""The functions that `attest repro --export` copies into a standalone script."""

from __future__ import annotations

from math import inf
from typing import Any, Callable

import torch

DEVICE = "cpu"


def tensor(values: Any, dtype: Any, shape: Any, strides: Any = None, offset: int = 0) -> torch.Tensor:
    """From a list of numbers, or from its bytes in hexadecimal."""
    if isinstance(values, str):
        flat = torch.frombuffer(bytearray.fromhex(values), dtype=dtype).clone().to(DEVICE)
    else:
        flat = torch.tensor(values, dtype=torch.float64).to(dtype).to(DEVICE)
    return flat.view(shape) if strides is None else flat.as_strided(shape, strides, offset)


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
    """Counts the outputs that are wrong. Where the tolerance is NaN, the output must not be finite."""

    def in_float64(x: Any) -> Any:
        is_real = isinstance(x, torch.Tensor) and x.is_floating_point()
        return x.detach().to(torch.float64, copy=True).requires_grad_(x.requires_grad) if is_real else x

    copies = [in_float64(x) for x in tensors]
    wanted = outputs(reference, *copies, **{name: in_float64(x) for name, x in keywords.items()})
    found = outputs(function, *tensors, **keywords)
    assert all(torch.allclose(x.double(), y, 0, 0, True) for x, y in zip(tensors, copies)), "an input was changed"
    faults = 0
    for name, want in wanted.items():
        got, bound = found[name], torch.as_tensor(tolerance[name], dtype=torch.float64, device=want.device)
        assert got.shape == want.shape, f"{name} has the shape {got.shape}, not {want.shape}"
        assert name == "dmask" or got.dtype == tensors[0].dtype, f"{name} has the type {got.dtype}"
        wrong = want.isfinite() & bound.isfinite() & ~((got - want).abs() <= bound) | bound.isnan() & got.isfinite()
        if wrong.any():
            at = tuple(wrong.nonzero()[0].tolist())
            print(f"{name}: {int(wrong.sum())} of {wrong.numel()} elements are wrong")
            print(f"  {name}{list(at)} is {got[at].item():.8g}, and in float64 {want[at].item():.8g}")
            faults += 1
    return faults
