"""The pytest plugin of `attest bisect`.

$ATTEST_BISECT/request holds {} to list the tests, or the "files" to import and the "tests" to run, in order.
$ATTEST_BISECT/answer gets that list, or how the last test went: started, passed, skipped or failed.
"""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any, Generator

import pytest


class Replay:
    def __init__(self, folder: Path) -> None:
        self._answer = folder / "answer"
        self._request = json.loads((folder / "request").read_text(encoding="utf-8"))
        self._victim = self._request.get("tests", [None])[-1]
        self._outcome = "passed"
        self._files: dict[str, None] = {}
        self._start = os.getcwd()
        self._overrides: list[str] = []

    def configure(self, config: Any) -> None:
        # One process takes every step, and the user's own results stay as they are.
        flags = {"numprocesses": "-n0", "reruns": "--reruns=0", "maxfail": "--maxfail=0"}
        self._overrides = [flag for name, flag in flags.items() if getattr(config.option, name, None)]
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        for name, value in {"numprocesses": 0, "dist": "no", "xmlpath": None, "reruns": 0, "lf": False}.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        if self._request:
            config.args[:] = self._request["files"]
        else:
            config.option.collectonly = True

    def _file_of(self, node: Any) -> str:
        return os.path.relpath(getattr(node, "path", None) or node.fspath, self._start)

    def pytest_collectstart(self, collector: Any) -> None:
        if isinstance(collector, pytest.File):
            self._files[self._file_of(collector)] = None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, config: Any, items: list[Any]) -> Generator[None, None, None]:
        yield  # Other plugins choose and reorder first.
        if self._request:
            by_id = {item.nodeid: item for item in items}
            items[:] = [by_id[test] for test in self._request["tests"] if test in by_id]
            return
        file_of = {item.nodeid: self._file_of(item) for item in items}
        files = list(dict.fromkeys([*self._files, *file_of.values()]))
        given = [os.fspath(word) for word in config.invocation_params.args]
        options = given[::-1]
        for path in set(config.args) & set(given):
            options.remove(path)
        listing = {
            "python": sys.executable,
            "given": given,
            "options": options[::-1] + self._overrides,
            "files": files,
            "tests": list(file_of),
            "file_of": file_of,
        }
        self._answer.write_text(json.dumps(listing))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if nodeid == self._victim:
            self._answer.write_text("started")

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.nodeid == self._victim and self._outcome != "failed" and not report.passed:
            self._outcome = "failed" if report.failed else "skipped"

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if nodeid == self._victim:
            self._answer.write_text(self._outcome)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Generator[None, None, None]:
    # Taken out of the environment, so that a pytest that a test starts is left alone.
    if folder := os.environ.pop("ATTEST_BISECT", ""):
        replay = Replay(Path(folder))
        replay.configure(config)
        config.pluginmanager.register(replay)
    yield
