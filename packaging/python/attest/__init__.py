"""Runs attest's suites under pytest: `test_kernel = attest.tests(my_attention, "pr")`."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any, Callable


@dataclass(frozen=True)
class CaseTests:
    function: Callable[..., Any]
    sources: list[str]
    flags: dict[str, Any]


def tests(function: Callable[..., Any], *sources: str | os.PathLike[str], **flags: Any) -> CaseTests:
    """A test for each case, once the result has a name in a test module.

    `sources` are suites, case files and ids. Keywords are flags of `attest run`: `device="cuda"` is `--device cuda`.
    """
    if not callable(function):
        raise TypeError(f"attest.tests takes the function first, not {function!r}")
    return CaseTests(function, [os.fspath(source) for source in sources], flags)


tests.__test__ = False  # type: ignore[attr-defined]
