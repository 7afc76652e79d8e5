"""Torch views of a task's tensors, with the strides and offsets that the case gives them."""

from __future__ import annotations

import torch
from attest_worker import Task, TensorRef
from torch.utils.dlpack import from_dlpack

DTYPES = {
    "f64": torch.float64,
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "bool": torch.bool,
    "i32": torch.int32,
}
NAMES = {dtype: name for name, dtype in DTYPES.items()}


def _view(region: torch.Tensor, ref: TensorRef) -> torch.Tensor:
    # Through DLPack the range becomes a storage of its own, so storage_offset() is the case's.
    storage = from_dlpack(region[ref.storage_start : ref.storage_start + ref.storage_bytes])
    return storage.view(DTYPES[ref.dtype]).as_strided(ref.shape, ref.strides, ref.offset).detach()


class Tensors:
    def __init__(self, task: Task, device: str) -> None:
        self._task = task
        self._host = torch.frombuffer(task.arena, dtype=torch.uint8)
        # All the inputs go to the device in one piece, with the bytes between them.
        self._region = self._host[: task.input_bytes].to(device)
        self.inputs = {name: _view(self._region, ref) for name, ref in task.inputs.items()}

    def deliver(self, name: str, result: object) -> None:
        if not isinstance(result, torch.Tensor):
            self._task.produced(name, type(result).__name__, [])
        elif self._task.produced(name, NAMES.get(result.dtype, str(result.dtype)), list(result.shape)):
            _view(self._host, self._task.outputs[name]).copy_(result.detach())
