"""Runs a call as an engine runs its decodes: captured once in a CUDA graph, and replayed on other inputs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable

import torch
from attest_worker import Task

from attest_function.tensors import Tensors


@dataclass
class _Capture:
    signature: str
    graph: torch.cuda.CUDAGraph
    buffers: list[torch.Tensor]
    returned: Any


def _buffers(tensors: Tensors, keywords: dict[str, Any]) -> list[torch.Tensor]:
    """All that a replay reads: the case's memory, and the arguments that were derived from it."""
    given = [id(tensor) for tensor in (*tensors.inputs.values(), keywords.get("out"))]
    derived = [value for value in keywords.values() if isinstance(value, torch.Tensor) and id(value) not in given]
    return tensors.regions() + derived


def _copy(targets: list[torch.Tensor], sources: list[torch.Tensor]) -> None:
    for target, source in zip(targets, sources):
        target.copy_(source)


def _cloned(returned: Any) -> Any:
    if isinstance(returned, tuple):
        return tuple(map(_cloned, returned))
    return returned.clone() if isinstance(returned, torch.Tensor) else returned


class GraphReplay:
    """The calls of one case share a graph for as long as their sizes and settings are equal."""

    def __init__(self) -> None:
        self._last: _Capture | None = None

    def run(self, task: Task, call: Callable[[], Any], tensors: Tensors, keywords: dict[str, Any]) -> Any:
        signature = repr((task.case, task.attributes, task.inputs, task.outputs))
        buffers = _buffers(tensors, keywords)
        sources = buffers
        if self._last is None or self._last.signature != signature:
            sources = [buffer.clone() for buffer in buffers]
            self._last = _Capture(signature, torch.cuda.CUDAGraph(), buffers, None)
            self._capture(task, call, self._last)
        _copy(self._last.buffers, sources)
        self._last.graph.replay()
        _copy(buffers, self._last.buffers)
        task.add_step("replay of a CUDA graph")
        return _cloned(self._last.returned)

    def _capture(self, task: Task, call: Callable[[], Any], capture: _Capture) -> None:
        self._last = None
        call()  # A kernel cannot be compiled or loaded during a capture.
        torch.cuda.synchronize()
        try:
            with torch.cuda.graph(capture.graph):
                capture.returned = call()
        except Exception as error:
            # A capture that failed leaves torch's allocator and its stream unusable.
            task.reply["fatal"] = True
            raise NotImplementedError("the function cannot be captured in a CUDA graph") from error
        self._last = capture
