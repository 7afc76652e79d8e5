"""Watches torch's scaled_dot_product_attention in its dispatcher, which sees it under any name and after autocast."""

from __future__ import annotations

from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from attest_recording.log import log
from attest_recording.tensors import TYPES, can_be_read, gradient_settings, is_real, sample_scores, unobserved, view_of

# Without autograd, as in inference mode, a call starts at the device's own key.
DISPATCH_KEYS = ["AutogradCPU", "CPU", "AutogradCUDA", "CUDA"]
FILLS = {"-1e9": -1e6, "-1e4": -9e3}  # The most that an entry of each may be.
libraries = []  # Each takes its kernels away when it is collected.


def _with_four_axes(tensor: Tensor) -> Tensor:
    return tensor[(None,) * (4 - tensor.dim())] if tensor.dim() <= 4 else tensor.flatten(0, -4)


def _sample_mask(mask: Tensor) -> dict[str, Any]:
    """By the first and the last query of each sequence, in the first head."""
    rows = _with_four_axes(mask.detach())[:, 0, [0, -1]].cpu()
    hidden = ~rows if mask.dtype == torch.bool else rows < FILLS["-1e4"]
    last = hidden[:, -1]
    patterns = {"leading": last[:, 0], "trailing": last[:, -1], "random": hidden}
    settings = {"mask_pattern": next((name for name, place in patterns.items() if place.any()), "dense")}
    if mask.dtype != torch.bool:
        lowest, fills = rows.min().item(), {"-inf": -torch.inf, "min": torch.finfo(mask.dtype).min / 2, **FILLS}
        settings["mask_fill"] = next((name for name, most in fills.items() if lowest <= most), "-inf")
        settings["mask_bias"] = "random" if rows.masked_fill(hidden, 0).any() else "zero"
    return {"settings": settings, "has_empty_rows": bool(hidden.all(-1).any())}


def _note(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    mask: Tensor | None = None,
    dropout: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    **_: Any,
) -> None:
    def describe() -> dict[str, Any]:
        settings = {"dtype": TYPES[q.dtype], "dropout": dropout, "rank": min(max(q.dim(), 3), 5), "scale": scale}
        settings.update(gradient_settings(q, k, v), causal="top_left" if is_causal else "none")
        tensors = {name: view_of(_with_four_axes(x.detach())) for name, x in zip("qkv", (q, k, v))}
        if mask is not None:
            settings["mask"] = "bool" if mask.dtype == torch.bool else "float"
            settings.update({} if mask.dtype == torch.bool else {"mask_dtype": TYPES[mask.dtype]})
            if mask.requires_grad and torch.is_grad_enabled():
                settings.update(backward=True, mask_grad=True, grads=settings.get("grads", "none"))
            tensors["mask"] = view_of(mask if mask.dim() <= 4 else _with_four_axes(mask.detach()))
        return {"settings": settings, "tensors": tensors}

    def sample() -> dict[str, Any]:
        if q.numel() == 0 or k.numel() == 0:
            return {}
        scores = sample_scores(_with_four_axes(q.detach())[0], _with_four_axes(k.detach())[0], scale)
        return scores if mask is None else {**scores, **_sample_mask(mask)}

    gradients = torch.is_grad_enabled() and (q.requires_grad, k.requires_grad, v.requires_grad)
    masking = mask is not None and (mask.dtype, mask.dim(), mask.requires_grad)
    kind = (q.dtype, q.shape[-3:-2], q.shape[-2] == 1, q.shape[-1], masking, dropout, is_causal, scale, gradients)
    sizes = [(x.shape, x.stride()) for x in (q, k, v, mask) if x is not None]
    log.note(kind, tuple(sizes), describe, sample if can_be_read(q) else None)


def watch_torch(_: ModuleType) -> None:
    operator = torch.ops.aten.scaled_dot_product_attention.default

    def watched(*arguments: Any, **keywords: Any) -> Any:
        out = operator.decompose(*arguments, **keywords)
        if is_real(arguments[0]):
            with unobserved():
                _note(*arguments, **keywords)
        return out

    libraries.append(torch.library.Library("aten", "IMPL"))
    for key in DISPATCH_KEYS:
        libraries[-1].impl("scaled_dot_product_attention", watched, key)
