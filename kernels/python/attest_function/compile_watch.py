"""Tells the harness when a function is compiling, so that this time counts against no timeout."""

from __future__ import annotations

import contextlib
import sys
import threading
from types import FrameType
from typing import Iterator

from attest_worker import Task

# A look at the stacks needs no hook into any release of these libraries. No kernel runs from these files.
COMPILERS = (
    "triton/compiler/compiler.py",
    "triton/runtime/build.py",
    "torch/_dynamo/convert_frame.py",
    "torch/_inductor/compile_fx.py",
    "torch/utils/cpp_extension.py",
    "jax/_src/compiler.py",
    "flashinfer/jit/core.py",
    "cutlass/base_dsl/compiler.py",
    "<frozen importlib._bootstrap>",
)
INTERVAL_SECONDS = 0.05


def _compiles(frame: FrameType | None) -> bool:
    while frame is not None and not frame.f_code.co_filename.endswith(COMPILERS):
        frame = frame.f_back
    return frame is not None


def _any_thread_compiles() -> bool:
    return any(map(_compiles, sys._current_frames().values()))


def _watch(task: Task, done: threading.Event) -> None:
    while not done.wait(INTERVAL_SECONDS):
        if _any_thread_compiles():
            with task.compiling():
                while not done.wait(INTERVAL_SECONDS) and _any_thread_compiles():
                    pass


@contextlib.contextmanager
def compile_watch(task: Task) -> Iterator[None]:
    done = threading.Event()
    thread = threading.Thread(target=_watch, args=(task, done), daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
