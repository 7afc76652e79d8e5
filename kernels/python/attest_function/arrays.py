"""A task's tensors as the arrays of a library other than torch."""

from __future__ import annotations

from typing import Any

import numpy
from attest_worker import Task, TensorRef

from attest_function.flash_signature import missing_rows
from attest_function.library_numpy import DTYPES, NumpyLibrary, strided

NAMES = {numpy.dtype(dtype): name for name, dtype in DTYPES.items()}


class Arrays:
    def __init__(self, task: Task, library: NumpyLibrary) -> None:
        self._task = task
        self._library = library
        # By each array's id: itself, and what `view` made it from.
        self.sources: dict[int, tuple[Any, tuple[Any, list[int], list[int], int]]] = {}
        self.inputs = {name: self._lend(ref) for name, ref in task.inputs.items()}
        if not library.has_strides and not all(self._home(ref).flags.c_contiguous for ref in task.inputs.values()):
            task.add_step(f"dense copies: {library.name} has no strides")

    def _storage(self, ref: TensorRef) -> Any:
        dtype = numpy.dtype(DTYPES[ref.dtype])
        return numpy.frombuffer(self._task.arena, dtype, ref.storage_bytes // dtype.itemsize, ref.storage_start)

    def _home(self, ref: TensorRef) -> Any:
        return strided(self._storage(ref), ref.shape, ref.strides, ref.offset)

    def _view(self, storage: Any, shape: list[int], strides: list[int], offset: int) -> Any:
        array = self._library.view(storage, shape, strides, offset)
        self.sources[id(array)] = array, (storage, shape, strides, offset)
        return array

    def _lend(self, ref: TensorRef) -> Any:
        return self._view(self._storage(ref), ref.shape, ref.strides, ref.offset)

    def _copy_of(self, values: Any) -> Any:
        return self._view(values.ravel(), list(values.shape), [n // values.itemsize for n in values.strides], 0)

    def poisoned(self, name: str) -> Any:
        return self._lend(self._task.outputs[name])

    def filled(self, shape: tuple[int, ...], value: float, dtype: str) -> Any:
        if dtype not in DTYPES:
            raise NotImplementedError(f"{dtype} needs the package ml_dtypes")
        return self._copy_of(numpy.full(shape, value, DTYPES[dtype]))

    def in_bfloat16(self, name: str) -> Any:
        values = self._home(self._task.inputs[name])
        rounded = values.astype(DTYPES["bf16"]) if "bf16" in DTYPES else None
        return self._copy_of(rounded) if rounded is not None and numpy.array_equal(rounded, values) else None

    def return_inputs(self) -> None:
        """So that the harness sees a write to a copy."""
        if self._library.is_mutable and not self._library.lends_memory:
            for name, ref in self._task.inputs.items():
                self._home(ref)[...] = self._library.to_numpy(self.inputs[name])

    def deliver(self, name: str, result: Any) -> bool:
        """False if it is not the array that was asked for."""
        if result is None:
            return False
        values = self._library.to_numpy(result)
        if values is None:
            return self._task.produced(name, type(result).__name__, [])
        if rows := missing_rows(self._task, name, list(values.shape), self.inputs.get("cu_seqlens_q")):
            values = numpy.pad(values, [(0, 0), (0, rows)] if name == "lse" else [(0, rows), (0, 0), (0, 0)])
        if not self._task.produced(name, NAMES.get(values.dtype, str(values.dtype)), list(values.shape)):
            return False
        self._home(self._task.outputs[name])[...] = values
        return True
