"""Torch's process-wide switches that change results."""

from __future__ import annotations

from typing import Any, Callable

import torch


def precision_flag(backend: str, op: str) -> tuple[Callable[[], Any], Callable[[Any], object]]:
    """One fp32_precision switch. While it is "none" it inherits from its backend's "all", and that from "generic"."""
    core: Any = torch._C
    # The public attributes will not do: assigning to mkldnn.fp32_precision sets the generic switch.
    in_effect, assign = core._get_fp32_precision_getter, core._set_fp32_precision_setter
    parents = [] if backend == "generic" else ["generic"] if op == "all" else ["generic", backend]

    def own_value() -> Any:
        # Torch tells only what is in effect. Restoring that would cut the switch off from its parents.
        set_aside = {}
        for parent in parents:
            set_aside[parent] = in_effect(parent, "all")
            assign(parent, "all", "none")
        own = in_effect(backend, op)
        for parent, value in set_aside.items():
            assign(parent, "all", value)
        return own

    return own_value, lambda value: assign(backend, op, value)


def torch_flags() -> dict[str, tuple[Callable[[], Any], Callable[[Any], object]]]:
    """A getter and a setter for each switch that this torch has, in the order in which to restore them."""
    backends: Any = torch.backends
    cuda, matmul = backends.cuda, backends.cuda.matmul
    has_precisions = hasattr(backends, "fp32_precision")

    def attribute(owner: Any, name: str) -> tuple[Callable[[], Any], Callable[[Any], object]]:
        return lambda: getattr(owner, name), lambda value: setattr(owner, name, value)

    def uses_tf32() -> Any:
        # From torch 2.9, allow_tf32 raises once fp32_precision has been set.
        return matmul.fp32_precision == "tf32" if has_precisions else matmul.allow_tf32

    def set_tf32(on: bool) -> None:
        matmul.allow_tf32 = on
        if has_precisions:
            # That also cut the switch off from its parents, which is right only if they disagree.
            matmul.fp32_precision = "none"
            if uses_tf32() != on:
                matmul.allow_tf32 = on

    precisions = {}
    if has_precisions:
        precisions = {
            "fp32_precision": precision_flag("generic", "all"),
            "cuda_fp32_precision": precision_flag("cuda", "all"),
            "cpu_fp32_precision": precision_flag("mkldnn", "all"),
            "cpu_matmul": precision_flag("mkldnn", "matmul"),
        }
    flags = {
        **precisions,
        "tf32": (uses_tf32, set_tf32),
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
    if hasattr(torch._C, "_get_cublas_allow_fp16_accumulation"):
        flags["fp16_accumulation"] = attribute(matmul, "allow_fp16_accumulation")
    return flags
