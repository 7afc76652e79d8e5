"""What `attest repro --export` copies into each script that uses torch."""

from __future__ import annotations

from typing import Any

import torch

DEVICE = "cpu"


def tensor(values: Any, dtype: Any, shape: Any, strides: Any = None, offset: int = 0) -> torch.Tensor:
    """From a list of numbers, or from its bytes in hexadecimal."""
    if isinstance(values, str):
        flat = torch.frombuffer(bytearray.fromhex(values), dtype=dtype).clone().to(DEVICE)
    else:
        flat = torch.tensor(values, dtype=torch.float64).to(dtype).to(DEVICE)
    return flat.view(shape) if strides is None else flat.as_strided(shape, strides, offset)


def is_wrong(name: str, got: torch.Tensor, want: torch.Tensor, tolerance: Any) -> bool:
    """Where the tolerance is NaN, the output must not be finite. Where it is negative, only NaN is wrong."""
    bound = torch.as_tensor(tolerance, dtype=torch.float64, device=want.device)
    assert got.shape == want.shape, f"{name} has the shape {got.shape}, not {want.shape}"
    is_off = want.isfinite() & bound.isfinite() & ~((got - want).abs() <= bound)
    wrong = torch.where(bound < 0, got.isnan(), is_off) | bound.isnan() & got.isfinite()
    if wrong.any():
        at = tuple(wrong.nonzero()[0].tolist())
        print(f"{name}: {int(wrong.sum())} of {wrong.numel()} elements are wrong")
        print(f"  {name}{list(at)} is {got[at].item():.8g}, and in float64 {want[at].item():.8g}")
    return bool(wrong.any())
