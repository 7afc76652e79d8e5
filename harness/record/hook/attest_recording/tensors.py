"""What a case says of torch's tensors."""

from __future__ import annotations

import contextlib
import math
from typing import Any, Iterator

import torch
from torch import Tensor

from attest_recording.log import never_raising

TYPES = {torch.float64: "f64", torch.float32: "f32", torch.float16: "f16", torch.bfloat16: "bf16"}
SAMPLED_QUERIES = 8
SAMPLED_KEYS = 64


@contextlib.contextmanager
def unobserved() -> Iterator[None]:
    """Selective checkpointing and tracers count the operations that they see, and must not see a sample's."""
    core: Any = torch._C
    with never_raising(), core._DisableTorchDispatch(), core.DisableTorchFunction():
        yield


def is_real(tensor: Any) -> bool:
    """Not one that a compiler or a transform traces with."""
    return type(tensor) in (Tensor, torch.nn.Parameter) and not torch.compiler.is_compiling() and not tensor.is_meta


def can_be_read(tensor: Tensor) -> bool:
    return not (tensor.is_cuda and torch.cuda.is_current_stream_capturing()) and not torch._C._is_tracing()


def view_of(tensor: Tensor) -> dict[str, Any]:
    """`tensor` is [B,H,S,D]."""
    return {"shape": list(tensor.shape), "strides": list(tensor.stride())}


def gradient_settings(q: Tensor, k: Tensor, v: Tensor) -> dict[str, Any]:
    names = "".join(name for name, tensor in zip("qkv", (q, k, v)) if tensor.requires_grad)
    return {"backward": True, "grads": names} if names and torch.is_grad_enabled() else {}


def sample_scores(q: Tensor, k: Tensor, scale: float | None) -> dict[str, float]:
    """Of the last queries and the first keys. Both are [H,S,D]."""
    if k.shape[1] < 2 or q.numel() == 0:
        return {}
    q, k = q.detach()[:, -SAMPLED_QUERIES:].float(), k.detach()[:, :SAMPLED_KEYS].float()
    scores = (q.reshape(len(k), -1, 1, q.shape[-1]) * k[:, None]).sum(-1)
    scores *= q.shape[-1] ** -0.5 if scale is None else scale
    spread, peak = torch.stack([scores.var(-1, correction=0).mean().sqrt(), scores.abs().max()]).tolist()
    return {"spread": spread, "peak": peak} if math.isfinite(spread) else {}
