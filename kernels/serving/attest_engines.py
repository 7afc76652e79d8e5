"""What the lanes of serving engines share."""

from __future__ import annotations

import inspect
import os
from importlib.metadata import version
from typing import Any, Callable

import torch


def is_interpreted() -> bool:
    """Then Triton runs its kernels on the CPU."""
    return os.environ.get("TRITON_INTERPRET") == "1"


# Unless it sees that it was given no GPU, vLLM turns Triton off on a machine that has none.
if is_interpreted():
    os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")


class EngineKernel:
    """`entries` has each function that the lane calls, with the keywords that it passes."""

    skip_probes = True
    compiles = True
    supports: str
    # What pip calls the package, where that is another name.
    distribution = ""

    def __init__(self, package: str, entries: dict[Callable[..., Any], str], empty_rows: str = "zero") -> None:
        # An engine pads a batch with entries that have no key, and never reads their rows.
        self.conventions = {"empty_rows": empty_rows}
        self.versions = {package: version(self.distribution or package)}
        if is_interpreted():
            # Triton's interpreter does sums on the bits of bfloat16 values, and rounds 1.97 to 1 in e4m3.
            self.supports += " and dtype != bf16 and not out_quant"
        elif os.environ.get("ATTEST_DEVICE", "cpu") == "cpu":
            self.attest_device = "cuda"
        for function, keywords in entries.items():
            try:
                inspect.signature(function).bind(**dict.fromkeys(keywords.split()))
            except TypeError as error:
                raise TypeError(
                    f"{function.__name__} of {package} {self.versions[package]} has a signature that attest does not "
                    f"know ({error}). Wrap it in a function of your own, and use --backend python:FILE:FUNCTION."
                ) from None


def one_scale(descale: torch.Tensor | None) -> float:
    """For an API that takes one for each tensor, as a number."""
    return 1.0 if descale is None or descale.numel() == 0 else float(descale.flatten()[0])


def scratch(like: torch.Tensor, *shape: int) -> torch.Tensor:
    """An engine's scratch memory holds whatever an earlier step left."""
    return torch.full(shape, torch.nan, device=like.device)
