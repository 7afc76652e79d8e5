"""Appends a line of JSON for each call, at once, since an engine's workers are often killed."""

from __future__ import annotations

import collections
import contextlib
import itertools
import json
import os
import tempfile
from typing import Any, Callable, Hashable, Iterator

# Values are looked at in the first calls of a kind, which meet each layer. Later samples are a prime number apart.
FIRST_SAMPLES = 48
SAMPLE_INTERVAL = 61
MOST_REMEMBERED = 4096


class Log:
    def __init__(self) -> None:
        self._start()
        os.register_at_fork(after_in_child=self._start)

    def _start(self) -> None:
        self._path = ""
        self._ids: dict[Hashable, int] = {}
        self._next_id = itertools.count()
        self.calls: collections.Counter[Hashable] = collections.Counter()

    def write(self, line: str) -> None:
        if not self._path:
            descriptor, self._path = tempfile.mkstemp(".jsonl", dir=os.environ["ATTEST_RECORDING"])
            os.close(descriptor)
        # A descriptor that stayed open could be closed by the program, and its number used for the program's own file.
        descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(descriptor, line.encode() + b"\n")
        finally:
            os.close(descriptor)

    def note(
        self, kind: Hashable, sizes: Hashable, describe: Callable[[], Any], sample: Callable[[], Any] | None
    ) -> None:
        """Calls of one kind differ only in their sizes. `describe` is asked once for each pair of those."""
        self.calls[kind] += 1
        line: dict[str, Any] = {}
        if (kind, sizes) not in self._ids:
            if len(self._ids) == MOST_REMEMBERED:
                self._ids.clear()
            line["call"] = describe()
            self._ids[kind, sizes] = next(self._next_id)
        if sample and (self.calls[kind] <= FIRST_SAMPLES or self.calls[kind] % SAMPLE_INTERVAL == 0):
            line["sample"] = sample()
        number = self._ids[kind, sizes]
        self.write(json.dumps({"id": number, **line}) if line else f'{{"id":{number}}}')


log = Log()


@contextlib.contextmanager
def never_raising() -> Iterator[None]:
    """The program must run as it would without attest."""
    try:
        yield
    except Exception as error:
        with contextlib.suppress(Exception):
            log.write(json.dumps({"problem": f"{error}" if type(error) is NotImplementedError else repr(error)}))
