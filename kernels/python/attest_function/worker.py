"""Loads the user's function and serves it, or says why that cannot be done."""

from __future__ import annotations

import difflib
import faulthandler
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import traceback
from types import ModuleType
from typing import Any, Callable

import attest_worker
from attest_worker import FlagGuard

from attest_function.code import function_code
from attest_function.flash_signature import UnknownParameter
from attest_function.forking import serve_forks


class Absent(Exception):
    """The lane cannot run on this machine."""


def import_file(path: str) -> ModuleType:
    if not os.path.isfile(path):
        raise Absent(f"no such file: {path}")
    # As `python FILE` would, let it import its neighbours.
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    name = os.path.splitext(os.path.basename(path))[0]
    if name in sys.modules:
        name += "_under_test"
    loader = importlib.machinery.SourceFileLoader(name, os.path.abspath(path))
    spec = importlib.util.spec_from_file_location(name, loader.path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module


def load_function(source: str, name: str) -> Callable[..., Any]:
    sys.path.append(os.getcwd())
    sys.argv = [source]
    try:
        is_file = source.endswith(".py") or os.sep in source
        found: Any = import_file(os.path.expanduser(source)) if is_file else importlib.import_module(source)
    except Absent:
        raise
    except Exception as error:
        own_frames = ("attest_function", "<frozen", "importlib")
        frames = traceback.extract_tb(error.__traceback__)
        lines = traceback.format_list([f for f in frames if not any(own in f.filename for own in own_frames)])
        lines += traceback.format_exception_only(type(error), error)
        raise Absent(f"importing {source} failed:\n{''.join(lines).rstrip()}") from error
    for part in name.split("."):
        if not hasattr(found, part):
            functions = [other for other in dir(found) if callable(getattr(found, other, None))]
            nearest = difflib.get_close_matches(part, functions, n=1, cutoff=0)
            raise Absent(f"{source} has no '{part}'" + "".join(f"; did you mean '{other}'?" for other in nearest))
        found = getattr(found, part)
    if not callable(found):
        raise Absent(f"'{name}' in {source} is not a function")
    return found  # type: ignore[no-any-return]


def _kernel_on_torch(source: str, load: Callable[[], Any], axes: str) -> tuple[Any, FlagGuard]:
    try:
        from attest_function import device
        from attest_function.numerics import torch_flags
        from attest_function.torch_kernel import TorchKernel
    except ImportError as error:
        advice = "choose one with --python, or another library with --arrays"
        raise Absent(f"{sys.executable} cannot import torch ({error}); {advice}") from error
    serve_forks()
    target = os.environ.get("ATTEST_DEVICE", "cpu")
    if reason := device.select(target):
        raise Absent(reason)
    guard = FlagGuard(torch_flags())
    function = load()
    target = getattr(function, "attest_device", target)
    if reason := device.select(target):
        raise Absent(reason)
    is_shipped = os.path.isfile(os.path.join(os.path.dirname(attest_worker.__file__), source + ".py"))
    return TorchKernel(function, axes, target, is_users=not is_shipped), guard


def _kernel_on_arrays(name: str, load: Callable[[], Any], axes: str) -> tuple[Any, FlagGuard]:
    try:
        library = importlib.import_module(f"attest_function.library_{name}").Library()
        from attest_function.array_kernel import ArrayKernel
    except ImportError as error:
        raise Absent(f"{sys.executable} cannot import {name} ({error}); choose one with --python") from error
    serve_forks()
    if reason := library.select(os.environ.get("ATTEST_DEVICE", "cpu")):
        raise Absent(reason)
    guard = FlagGuard(library.flags())
    return ArrayKernel(load(), axes, library), guard


def main(backend: str) -> None:
    faulthandler.enable(all_threads=False)
    source, name = backend.split(":", 1)[1].rsplit(":", 1)
    arrays, axes = os.environ.get("ATTEST_ARRAYS") or "torch", os.environ.get("ATTEST_AXES", "")
    code: list[str] = []

    def load() -> Callable[..., Any]:
        loaded_before = attest_worker.loaded_code()
        function = load_function(source, name)
        code.extend(function_code(loaded_before, source))
        return function

    try:
        kernel, guard = (
            _kernel_on_torch(source, load, axes) if arrays == "torch" else _kernel_on_arrays(arrays, load, axes)
        )
    except Absent as absent:
        return attest_worker.report_absent(str(absent))
    except UnknownParameter as unknown:
        return attest_worker.report_absent(f"'{name}' is in FlashAttention's vocabulary, but {unknown}")

    def answer(task: attest_worker.Task) -> None:
        task.reply["kernel"] = name
        kernel(task)

    attest_worker.serve({**kernel.hello(), "code": code}, answer, guard)
