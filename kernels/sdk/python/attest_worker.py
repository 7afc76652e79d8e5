"""The worker's side of attest's protocol, for kernels written in Python. It needs only the standard library."""

from __future__ import annotations

import json
import mmap
import os
import sys
import traceback
from dataclasses import dataclass, field
from typing import Any, Callable

PROTOCOL_VERSION = 1
CHANNEL_DESCRIPTOR = 3
ARENA_DESCRIPTOR = 4


@dataclass
class TensorRef:
    """A strided view of a storage, which is a range of the arena. Strides and offset count elements."""

    dtype: str
    shape: list[int]
    strides: list[int]
    offset: int
    storage_start: int
    storage_bytes: int


@dataclass
class Task:
    """A call in progress. The kernel writes its outputs to the arena, and reports each with `produced`."""

    case: str
    op: str
    attributes: dict[str, Any]
    inputs: dict[str, TensorRef]
    outputs: dict[str, TensorRef]
    input_bytes: int
    arena: mmap.mmap
    reply: dict[str, Any] = field(default_factory=lambda: {"status": "done", "outputs": {}})

    def produced(self, name: str, dtype: str, shape: list[int]) -> bool:
        """Records what the kernel returned, and says whether it is what the call asked for."""
        self.reply["outputs"][name] = {"dtype": dtype, "shape": shape}
        return (dtype, shape) == (self.outputs[name].dtype, self.outputs[name].shape)


def _send(message: dict[str, Any]) -> None:
    with open(CHANNEL_DESCRIPTOR, "w", closefd=False) as channel:
        channel.write(json.dumps(message) + "\n")


def _tensors(described: dict[str, dict[str, Any]]) -> dict[str, TensorRef]:
    return {name: TensorRef(*(ref[key] for key in TensorRef.__annotations__)) for name, ref in described.items()}


def _answer(task: Task, kernel: Callable[[Task], None]) -> dict[str, Any]:
    try:
        kernel(task)
    except NotImplementedError as refusal:
        task.reply.update(status="refused", message=_encodable(str(refusal) or "NotImplementedError"))
    except Exception as error:
        traceback.print_exc()
        task.reply.update(status="error", message=_encodable(f"{type(error).__name__}: {error}"))
    return task.reply


def _encodable(text: str) -> str:
    return text[:8000].encode(errors="replace").decode()


def report_absent(reason: str) -> None:
    """Tells the harness, in place of `serve`, why this backend cannot run here."""
    _send({"protocol": PROTOCOL_VERSION, "absent": _encodable(reason)})


def serve(hello: dict[str, Any], kernel: Callable[[Task], None]) -> None:
    """Sends the hello, then runs `kernel` for each call. NotImplementedError refuses a case."""
    for descriptor in (CHANNEL_DESCRIPTOR, ARENA_DESCRIPTOR):
        os.set_inheritable(descriptor, False)
    _send({"protocol": PROTOCOL_VERSION, **hello})
    arena = None
    with open(CHANNEL_DESCRIPTOR, "rb", closefd=False) as channel:
        for line in channel:
            call = json.loads(line)
            if arena is None or len(arena) < call["arena_bytes"]:
                # The old mapping stays alive for as long as a tensor refers to it.
                arena = mmap.mmap(ARENA_DESCRIPTOR, call["arena_bytes"])
            inputs, outputs = _tensors(call["inputs"]), _tensors(call["outputs"])
            task = Task(call["case"], call["op"], call["attributes"], inputs, outputs, call["input_bytes"], arena)
            reply = _answer(task, kernel)
            sys.stdout.flush()
            sys.stderr.flush()
            _send(reply)
