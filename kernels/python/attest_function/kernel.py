"""Turns a task into a call of the user's function."""

from __future__ import annotations

import inspect
import re
from typing import Any, Callable

import torch
from attest_worker import Task

from attest_function.device import context_is_lost
from attest_function.tensors import Tensors

TORCH_KEYWORDS = {"attn_mask", "dropout_p", "is_causal", "scale", "enable_gqa"}


def accepted_keywords(function: Callable[..., Any]) -> set[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return TORCH_KEYWORDS
    named = {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    return named | TORCH_KEYWORDS if any(p.kind == p.VAR_KEYWORD for p in parameters) else named


class FunctionKernel:
    def __init__(self, function: Callable[..., Any], name: str, device: str) -> None:
        self._function = function
        self._name = name
        self._device = device
        self._accepted = accepted_keywords(function)

    def features(self) -> list[str]:
        return []

    def __call__(self, task: Task) -> None:
        task.reply["kernel"] = self._name
        try:
            self._run(task)
        except (torch.cuda.OutOfMemoryError, MemoryError) as error:
            raise NotImplementedError(f"too large for the device's memory: {error}") from error
        except Exception as error:
            task.reply["fatal"] = context_is_lost(self._device)
            # A wrapper that takes **kwargs may hand them to something that does not.
            missing = re.search(r"unexpected keyword argument '(\w+)'", str(error))
            if isinstance(error, TypeError) and missing and missing[1] in self._accepted:
                raise NotImplementedError(f"the function has no keyword '{missing[1]}'") from error
            raise

    def _keywords(self, task: Task, inputs: dict[str, torch.Tensor]) -> dict[str, Any]:
        attributes = task.attributes
        keywords = {
            "attn_mask": inputs.get("mask"),
            "is_causal": attributes["causal"] == "top_left" or None,
            "scale": attributes.get("scale"),
            "enable_gqa": attributes["enable_gqa"] or None,
        }
        keywords = {name: value for name, value in keywords.items() if value is not None}
        for name in keywords:
            if name not in self._accepted:
                raise NotImplementedError(f"the function has no keyword '{name}'")
        return keywords

    def _run(self, task: Task) -> None:
        tensors = Tensors(task, self._device)
        inputs = tensors.inputs
        tensors.deliver("out", self._function(inputs["q"], inputs["k"], inputs["v"], **self._keywords(task, inputs)))
