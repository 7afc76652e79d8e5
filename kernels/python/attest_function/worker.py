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

from attest_function.code import function_code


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


def main(backend: str) -> None:
    faulthandler.enable(all_threads=False)
    source, name = backend.split(":", 1)[1].rsplit(":", 1)
    try:
        from attest_function import device
        from attest_function.flash_signature import UnknownParameter
        from attest_function.forking import serve_forks
        from attest_function.kernel import FunctionKernel
        from attest_function.numerics import torch_flags
    except ImportError as error:
        return attest_worker.report_absent(f"{sys.executable} cannot import torch ({error}); choose one with --python")
    serve_forks()
    target = os.environ.get("ATTEST_DEVICE", "cpu")
    try:
        if reason := device.select(target):
            raise Absent(reason)
        guard = attest_worker.FlagGuard(torch_flags())
        loaded_before = attest_worker.loaded_code()
        function = load_function(source, name)
        code = function_code(loaded_before, source)
        target = getattr(function, "attest_device", target)
        if reason := device.select(target):
            raise Absent(reason)
        is_shipped = os.path.isfile(os.path.join(os.path.dirname(attest_worker.__file__), source + ".py"))
        kernel = FunctionKernel(function, name, target, is_users=not is_shipped)
    except Absent as absent:
        return attest_worker.report_absent(str(absent))
    except UnknownParameter as unknown:
        return attest_worker.report_absent(f"'{name}' is in FlashAttention's vocabulary, but {unknown}")
    hello = {**kernel.hello(device.facts(target)), "gpus": device.gpu_count(target), "code": code}
    attest_worker.serve(hello, kernel, guard)
