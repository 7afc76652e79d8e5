"""Turns a task into a call of a function that takes the arrays of NumPy, JAX or MLX."""

from __future__ import annotations

import collections
import os
import random
import re
from pathlib import Path
from typing import Any, Callable

import numpy
from attest_worker import Task

from attest_function.arrays import NAMES, Arrays
from attest_function.caller import Caller, differentiated, task_literal
from attest_function.compile_watch import compile_watch
from attest_function.holes import hole_guard
from attest_function.library_numpy import NumpyLibrary
from attest_function.script_arrays import outputs_of

# What JAX and MLX say of a function that cannot be differentiated.
NO_GRADIENT = re.compile(r"Linearization failed|Reverse-mode differentiation|cannot be differentiated|::vjp\] Not impl")
RESULTS_KEPT = 4


def _call_text(task: Task, arrays: Arrays, arguments: list[Any], keywords: dict[str, Any]) -> str:
    """Statements that leave the call's outputs in `found`. The functions that they use are in script_arrays.py."""
    lines, names = [], {}
    for name, value in {**dict(zip("qkv", arguments)), **keywords, "grad_out": arrays.inputs.get("grad_out")}.items():
        if id(value) in arrays.sources:
            storage, shape, strides, offset = arrays.sources[id(value)][1]
            stored = f"stored({storage.tobytes().hex()!r}, {NAMES[storage.dtype]!r})"
            lines.append(f"{name} = library.view({stored}, {shape}, {strides}, {offset})")
            names[id(value)] = name
    names[id(task)] = task_literal(task)
    named = ", ".join(f"{name}={names.get(id(value)) or repr(value)}" for name, value in keywords.items())
    leaves = ", ".join(f"d{name}={names[id(arrays.inputs[name])]}" for name in differentiated(task))
    gradients = f", dict({leaves}), grad_out" if leaves else ""
    inputs = (
        f"bytes_of(library, [{', '.join(name for name in names.values() if name.isidentifier() and name != 'out')}])"
    )
    lines.append(f"before = {inputs}")
    lines.append(f"found = outputs_of(library, attention, [{'q, k, v' * bool(arguments)}], dict({named}){gradients})")
    lines.append(f'assert before == {inputs}, "an input was changed"')
    return "\n".join(lines) + "\n"


class ArrayKernel:
    def __init__(self, function: Callable[..., Any], axes: str, library: NumpyLibrary) -> None:
        self._caller = Caller(function, axes)
        self._library = library
        self._earlier: collections.deque[Any] = collections.deque(maxlen=RESULTS_KEPT)

    def hello(self) -> dict[str, Any]:
        library = self._library
        abilities = {"backward": library.has_gradients}
        abilities.update({"guard_pages": True} if library.lends_memory else {"holes": False, "kv_cache": False})
        return {**self._caller.hello(library.facts(), library.dtypes(), abilities), "gpus": library.gpu_count()}

    def __call__(self, task: Task) -> None:
        try:
            with compile_watch(task), hole_guard(task, "cpu"):
                self._run(task)
        except MemoryError as error:
            raise NotImplementedError(f"too large for the device's memory: {error}") from error
        except Exception as error:
            self._caller.refuse_if_keyword_is_missing(error)
            if "grad_out" in task.inputs and NO_GRADIENT.search(str(error)):
                raise NotImplementedError(f"the function has no vjp: {error}") from error
            if "RESOURCE_EXHAUSTED" in str(error):
                raise NotImplementedError(f"too large for the device's memory: {error}") from error
            task.reply["fatal"] = "CUDA_ERROR" in str(error)
            raise

    def _run(self, task: Task) -> None:
        arrays = Arrays(task, self._library)
        arguments, keywords = self._caller.arguments_for(task, arrays)
        if task.attributes["dropout"]:
            self._library.seed(task.attributes["seed"])
            random.seed(task.attributes["seed"])
        if path := os.environ.get("ATTEST_CALL_FILE"):
            Path(path).write_text(_call_text(task, arrays, arguments, keywords))
            raise NotImplementedError("the call was only written down")
        leaves = {"d" + name: arrays.inputs[name] for name in differentiated(task)}
        function, grad_out = self._caller.function, arrays.inputs.get("grad_out")
        found = outputs_of(self._library, function, arguments, keywords, leaves, grad_out)
        for name in task.outputs:
            arrays.deliver(name, arrays.inputs.get(name, found.get(name)))
        arrays.return_inputs()
        if self._is_reused(task, found["out"]):
            task.reply["reused"] = "out"

    def _is_reused(self, task: Task, out: Any) -> bool:
        """Holds on to recent results as a caller would. Only NumPy's can be written again."""
        if not isinstance(out, numpy.ndarray) or numpy.may_share_memory(out, numpy.frombuffer(task.arena, "uint8")):
            return False
        is_reused = any(numpy.may_share_memory(out, earlier) for earlier in self._earlier)
        self._earlier.append(out)
        return is_reused
