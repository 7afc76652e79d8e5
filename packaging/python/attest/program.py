"""Runs the attest program for the plugin."""

from __future__ import annotations

import fcntl
import importlib.metadata
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any


class Refusal(Exception):
    """attest gave a message, and no result."""


def _program() -> str:
    if chosen := os.environ.get("ATTEST_PROGRAM"):
        return chosen
    return next(str(file.locate()) for file in importlib.metadata.files("attest") or [] if file.match("bin/attest"))


def words_of(flags: dict[str, Any]) -> list[str]:
    words = []
    for name, given in flags.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if value is not None and value is not False:
                words += [flag] if value is True else [flag, str(value)]
    return words


def ask(arguments: list[str]) -> Any:
    # A lane's probes are kept for as long as its environment stays the same, and pytest's variables never do.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    # So that the worker imports what the test module could.
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    done = subprocess.run([_program(), *arguments, "--json"], env=environment, capture_output=True, text=True)
    if not done.stdout.strip():
        raise Refusal(done.stderr.strip() or f"attest ended with {done.returncode}")
    return json.loads(done.stdout)


def ask_once(arguments: list[str], memo: Path) -> Any:
    """attest uses all cores and GPUs by itself, so the first of xdist's workers asks for them all."""
    with open(memo, "a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        if not (text := file.read()):
            try:
                text = json.dumps({"answer": ask(arguments)})
            except Refusal as refusal:
                text = json.dumps({"refusal": str(refusal)})
            file.write(text)
    kept = json.loads(text)
    if "refusal" in kept:
        raise Refusal(kept["refusal"])
    return kept["answer"]
