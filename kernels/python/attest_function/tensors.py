"""Torch views of a task's tensors, with the strides and offsets that the case gives them."""

from __future__ import annotations

import dataclasses
import math

import torch
from attest_worker import Task, TensorRef
from torch.utils.dlpack import from_dlpack

from attest_function.flash_signature import missing_rows
from attest_function.guarded_memory import guarded_copy
from attest_function.holes import solid_ranges

DTYPES = {
    "f64": torch.float64,
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "e4m3": torch.float8_e4m3fn,
    "e5m2": torch.float8_e5m2,
    "e4m3fnuz": torch.float8_e4m3fnuz,
    "e5m2fnuz": torch.float8_e5m2fnuz,
    "i8": torch.int8,
    "bool": torch.bool,
    "i32": torch.int32,
}
GUARD_PAGES_AFTER = 1
COMPARED_ON_THE_DEVICE = range(1 << 20, 1 << 28)  # Bytes. Fewer come back as quickly, and more would crowd the kernel.
NAMES = {dtype: name for name, dtype in DTYPES.items()}


def view_of(region: torch.Tensor, ref: TensorRef) -> torch.Tensor:
    # Through DLPack the range becomes a storage of its own, so storage_offset() is the case's.
    storage = from_dlpack(region[ref.storage_start : ref.storage_start + ref.storage_bytes])
    return storage.view(DTYPES[ref.dtype]).as_strided(ref.shape, ref.strides, ref.offset).detach()


class Tensors:
    def __init__(self, task: Task, device: str) -> None:
        self._task = task
        self._device = device
        self._host = torch.frombuffer(task.arena, dtype=torch.uint8)
        self._lent: list[tuple[torch.Tensor, torch.Tensor]] = []
        self._originals: dict[int, torch.Tensor] = {}  # By place in `_lent`.
        self._delivered: list[tuple[torch.Tensor, torch.Tensor]] = []
        # On the CPU, the arena's own pages are the guards.
        self._guarded_side = None if device == "cpu" else task.attributes.get("features", {}).get("guard_pages")
        self._storages: dict[int, torch.Tensor] = {}
        if self._guarded_side and task.holes:
            raise NotImplementedError("on a GPU, a pool that is mostly untouched has no guard pages")
        if self._guarded_side:
            self.inputs = {name: self._lend_apart(ref) for name, ref in task.inputs.items()}
        else:
            region = self._inputs_on(device)
            self.inputs = {name: view_of(region, ref) for name, ref in task.inputs.items()}
        if device != "cpu":
            for i, (_, lent) in enumerate(self._lent):
                if len(lent) in COMPARED_ON_THE_DEVICE:
                    self._originals[i] = lent.clone()
            # Freed blocks of NaN are what the allocator hands out next, so rows that a kernel leaves unwritten show.
            sizes = (math.prod(ref.shape) * DTYPES[ref.dtype].itemsize for ref in task.outputs.values())
            [torch.full((size,), 255, dtype=torch.uint8, device=device) for size in sizes]

    def _inputs_on(self, device: str) -> torch.Tensor:
        """They go there in one piece, with the bytes between them."""
        home = self._host[: self._task.input_bytes]
        region = home if device == "cpu" else torch.zeros_like(home, device=device)
        for part in solid_ranges(self._task):
            self._lent.append((home[part], region[part] if device == "cpu" else region[part].copy_(home[part])))
        return region

    def _lend_apart(self, ref: TensorRef) -> torch.Tensor:
        if ref.storage_start not in self._storages:
            home = self._host[ref.storage_start : ref.storage_start + ref.storage_bytes]
            side = self._guarded_side
            copy = guarded_copy(home, side == GUARD_PAGES_AFTER) if side else home.to(self._device)
            self._storages[ref.storage_start] = copy
            self._lent.append((home, copy))
        return view_of(self._storages[ref.storage_start], dataclasses.replace(ref, storage_start=0))

    def poisoned(self, name: str) -> torch.Tensor:
        return self._lend_apart(self._task.outputs[name])

    def filled(self, shape: tuple[int, ...], value: float, dtype: str) -> torch.Tensor:
        return torch.full(shape, value, dtype=DTYPES[dtype], device=self._device)

    def in_bfloat16(self, name: str) -> torch.Tensor | None:
        rounded = self.inputs[name].bfloat16()
        return rounded if torch.equal(rounded.float(), self.inputs[name]) else None

    def regions(self) -> list[torch.Tensor]:
        """All the memory that the function was given."""
        return [region for _, region in self._lent]

    def deliver(self, name: str, result: object) -> bool:
        """False if it is not the tensor that was asked for."""
        if result is None:
            return False
        if not isinstance(result, torch.Tensor):
            return self._task.produced(name, type(result).__name__, [])
        if rows := missing_rows(self._task, name, list(result.shape), self.inputs.get("cu_seqlens_q")):
            result = torch.nn.functional.pad(result, (0, rows) if name == "lse" else (0, 0, 0, 0, 0, rows))
        if not self._task.produced(name, NAMES.get(result.dtype, str(result.dtype)), list(result.shape)):
            return False
        self._delivered.append((view_of(self._host, self._task.outputs[name]), result.detach()))
        return True

    def finish(self) -> None:
        """Brings back the outputs, and any inputs that may have changed, so that the harness sees the write."""
        for i, (home, region) in enumerate(self._lent if self._device != "cpu" else []):
            if i not in self._originals or not torch.equal(region, self._originals[i]):
                home.copy_(region)
        for home, tensor in self._delivered:
            if home.data_ptr() != tensor.data_ptr():
                home.copy_(tensor)
        for name in self._task.outputs.keys() & self._task.inputs.keys():
            self._task.produced(name, self._task.outputs[name].dtype, list(self.inputs[name].shape))
