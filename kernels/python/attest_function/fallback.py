"""Notices when a function hands its work to torch's own attention."""

from __future__ import annotations

import contextlib
import functools
import warnings
from typing import Any, Iterator

import torch.autograd.profiler_legacy
from attest_worker import Task

OPERATORS = (
    "aten::scaled_dot_product_attention",
    "aten::_scaled_dot_product_",
    "aten::_flash_attention_forward",
    "aten::_efficient_attention_forward",
    "aten::_cudnn_attention_forward",
    "aten::_native_multi_head_attention",
)


autograd: Any = torch.autograd


@functools.lru_cache(maxsize=None)
def _settings() -> Any:
    with warnings.catch_warnings():
        # Its successor takes milliseconds to start, and claims the GPU's tracing.
        warnings.simplefilter("ignore", FutureWarning)
        return autograd.profiler_legacy.profile().config()


@contextlib.contextmanager
def fallback_watch(task: Task) -> Iterator[None]:
    """The dispatcher's own record sees a call under any name, from C++ too, and changes nothing that runs."""
    autograd._enable_profiler_legacy(_settings())
    try:
        yield
    finally:
        events = autograd._disable_profiler_legacy()
    operators = " ".join(event.name() for thread in events for event in thread if event.name().startswith(OPERATORS))
    if operators:
        task.reply["fell_back"] = True
        task.add_step("fallback: torch's own attention")
    for kernel in ("flash", "efficient", "cudnn"):
        if f"_{kernel}_attention" in operators:
            task.add_step(f"torch's kernel: {kernel}")
