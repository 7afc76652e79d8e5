"""The baseline scripts' seconds by stage."""

from __future__ import annotations

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

seconds: dict[str, float] = defaultdict(float)


@contextmanager
def stage(name: str) -> Iterator[None]:
    began = time.perf_counter()
    yield
    if sys.argv[2] != "cpu":
        sys.modules["torch"].cuda.synchronize()
    seconds[name] += time.perf_counter() - began
