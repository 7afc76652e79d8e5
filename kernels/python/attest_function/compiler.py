"""Sets up torch.compile for a lane that compiles each shape."""

from __future__ import annotations

import functools
import os
import sys
from typing import Any, Callable

import torch


def use_own_compiler() -> None:
    """A conda environment's torch is built for its own compiler, which is on PATH only once it is activated."""
    compiler = os.path.join(sys.prefix, "bin", "g++")
    if sys.prefix != "/usr" and os.path.exists(compiler):
        os.environ.setdefault("CXX", compiler)
    # Each job has a worker, so a pool in each would only crowd the machine.
    os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")


def compile_per_shape(function: Callable[..., Any]) -> Callable[..., Any]:
    """It never falls back to the eager function, which would pass for the compiled one."""
    use_own_compiler()

    @functools.lru_cache(maxsize=None)
    def compiled() -> Callable[..., Any]:  # Importing the compiler takes seconds, so it waits for the first call.
        from torch._dynamo import config

        if config.disable or os.environ.get("TORCHDYNAMO_DISABLE") == "1":
            raise NotImplementedError("the environment turns torch.compile off")
        config.suppress_errors = False
        config.cache_size_limit = config.accumulated_cache_size_limit = sys.maxsize
        return torch.compile(function, fullgraph=True, dynamic=False)

    return lambda *arguments, **keywords: compiled()(*arguments, **keywords)
