"""Torch's process-wide switches that change results."""

from __future__ import annotations

from typing import Any, Callable

import torch


def torch_flags() -> dict[str, tuple[Callable[[], Any], Callable[[Any], object]]]:
    """A getter and a setter for each switch that this torch has."""
    backends: Any = torch.backends
    cuda, matmul = backends.cuda, backends.cuda.matmul

    def attribute(owner: Any, name: str) -> tuple[Callable[[], Any], Callable[[Any], object]]:
        return lambda: getattr(owner, name), lambda value: setattr(owner, name, value)

    def uses_tf32() -> Any:
        # From torch 2.9, allow_tf32 raises once fp32_precision has been set.
        return matmul.fp32_precision == "tf32" if hasattr(backends, "fp32_precision") else matmul.allow_tf32

    flags = {
        "tf32": (uses_tf32, attribute(matmul, "allow_tf32")[1]),
        "deterministic": (torch.are_deterministic_algorithms_enabled, torch.use_deterministic_algorithms),
        "fp16_reduction": attribute(matmul, "allow_fp16_reduced_precision_reduction"),
        "bf16_reduction": attribute(matmul, "allow_bf16_reduced_precision_reduction"),
        "math_sdp": (cuda.math_sdp_enabled, cuda.enable_math_sdp),
        "flash_sdp": (cuda.flash_sdp_enabled, cuda.enable_flash_sdp),
        "efficient_sdp": (cuda.mem_efficient_sdp_enabled, cuda.enable_mem_efficient_sdp),
        "cudnn_sdp": (cuda.cudnn_sdp_enabled, cuda.enable_cudnn_sdp),
        "autograd": (torch.is_grad_enabled, torch.set_grad_enabled),
        "default_dtype": (
            lambda: str(torch.get_default_dtype()).split(".")[1],
            lambda name: torch.set_default_dtype(getattr(torch, name)),
        ),
    }
    if hasattr(cuda, "allow_fp16_bf16_reduction_math_sdp"):
        flags["math_sdp_16bit"] = (cuda.fp16_bf16_reduction_math_sdp_allowed, cuda.allow_fp16_bf16_reduction_math_sdp)
    if hasattr(backends, "fp32_precision"):
        flags["cpu_matmul"] = attribute(backends.mkldnn.matmul, "fp32_precision")
    return flags
