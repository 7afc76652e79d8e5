"""Pools that are mostly untouched: gigabytes of address space, of which a kernel should read a few pages."""

from __future__ import annotations

import contextlib
import resource
from pathlib import Path
from typing import Iterator

from attest_worker import Task

ROOM_BYTES = 3 << 29


def solid_ranges(task: Task) -> list[slice]:
    """The inputs' bytes between the holes."""
    edges = [0, *(edge for hole in task.holes for edge in hole), task.input_bytes]
    return [slice(begin, end) for begin, end in zip(edges[::2], edges[1::2])]


@contextlib.contextmanager
def hole_guard(task: Task, device: str) -> Iterator[None]:
    """A function that copies a whole pool then fails to allocate, and does not take the machine's memory."""
    limits = resource.getrlimit(resource.RLIMIT_AS)
    if task.holes and device == "cpu" and limits[0] == resource.RLIM_INFINITY:
        mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + ROOM_BYTES, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
