"""What the lanes of serving engines share."""

from __future__ import annotations

import inspect
import os
from importlib.metadata import version
from typing import Any, Callable

import torch


class EngineKernel:
    """`entries` has each function that the lane calls, with the keywords that it passes."""

    # Each probe would compile a kernel.
    skip_probes = True

    def __init__(self, package: str, entries: dict[Callable[..., Any], str], empty_rows: str = "zero") -> None:
        # An engine pads a batch with entries that have no key, and never reads their rows.
        self.conventions = {"empty_rows": empty_rows}
        self.versions = {package: version(package)}
        # Triton's interpreter runs its kernels on the CPU.
        if os.environ.get("ATTEST_DEVICE", "cpu") == "cpu" and os.environ.get("TRITON_INTERPRET") != "1":
            self.attest_device = "cuda"
        for function, keywords in entries.items():
            try:
                inspect.signature(function).bind(**dict.fromkeys(keywords.split()))
            except TypeError as error:
                raise TypeError(
                    f"{function.__name__} of {package} {version(package)} has a signature that attest does not know "
                    f"({error}). Wrap it in a function of your own, and use --backend python:FILE:FUNCTION."
                ) from None


def scratch(like: torch.Tensor, *shape: int) -> torch.Tensor:
    """An engine's scratch memory holds whatever an earlier step left."""
    return torch.full(shape, torch.nan, device=like.device)
