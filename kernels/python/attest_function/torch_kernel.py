"""Turns a task into a call of a function that takes torch's tensors."""

from __future__ import annotations

import contextlib
import functools
import os
import random
import re
from pathlib import Path
from typing import Any, Callable

import torch
from attest_worker import Task

from attest_function.call_text import call_text
from attest_function.caller import Caller, differentiated
from attest_function.compile_watch import compile_watch
from attest_function.device import context_is_lost, facts, gpu_count
from attest_function.earlier_results import EarlierResults
from attest_function.fallback import fallback_watch
from attest_function.graph_replay import GraphReplay
from attest_function.holes import hole_guard
from attest_function.tensors import DTYPES, Tensors

# What autograd says of a function that cannot be differentiated.
NO_AUTOGRAD = re.compile(r"derivative for .* is not implemented|requires? grad|no autograd formula", re.IGNORECASE)


class TorchKernel:
    def __init__(self, function: Callable[..., Any], axes: str, device: str, is_users: bool) -> None:
        is_torchs_own = function is torch.nn.functional.scaled_dot_product_attention
        self._caller = Caller(function, axes, has_any_rank=is_torchs_own)
        self._device = device
        self._may_fall_back = is_users and not is_torchs_own
        self._earlier = EarlierResults()
        self._graphs = GraphReplay()

    def hello(self) -> dict[str, Any]:
        abilities = {"guard_pages": self._device == "cpu" or not torch.version.hip, "cuda_graph": self._device != "cpu"}
        return {**self._caller.hello(facts(self._device), list(DTYPES), abilities), "gpus": gpu_count(self._device)}

    def __call__(self, task: Task) -> None:
        try:
            watch = fallback_watch(task) if self._may_fall_back else contextlib.nullcontext()
            with compile_watch(task), watch, hole_guard(task, self._device):
                self._run(task)
        except (torch.cuda.OutOfMemoryError, MemoryError) as error:
            raise NotImplementedError(f"too large for the device's memory: {error}") from error
        except Exception as error:
            task.reply["fatal"] = context_is_lost(self._device)
            self._refuse_if_unsupported(task, error)
            raise
        finally:
            if task.holes and self._device != "cpu":
                torch.cuda.empty_cache()

    def _refuse_if_unsupported(self, task: Task, error: Exception) -> None:
        self._caller.refuse_if_keyword_is_missing(error)
        if isinstance(error, RuntimeError) and "grad_out" in task.inputs and NO_AUTOGRAD.search(str(error)):
            raise NotImplementedError(f"the function has no autograd: {error}") from error
        # A launch reserves memory for spilled registers, which only the end of the process gives back.
        if isinstance(error, RuntimeError) and "error: out of memory" in str(error):
            task.reply["fatal"] = True
            raise NotImplementedError(f"the device's memory is full, perhaps from other --jobs: {error}") from error
        if isinstance(error, RuntimeError) and "can't allocate memory" in str(error):
            raise NotImplementedError(f"too large for the device's memory: {error}") from error

    def _run(self, task: Task) -> None:
        tensors = Tensors(task, self._device)
        inputs = tensors.inputs
        leaves = {name: inputs[name].requires_grad_() for name in differentiated(task)}
        arguments, keywords = self._caller.arguments_for(task, tensors)
        if task.attributes["dropout"]:
            torch.manual_seed(task.attributes["seed"])
            random.seed(task.attributes["seed"])
        if path := os.environ.get("ATTEST_CALL_FILE"):
            Path(path).write_text(call_text(arguments, keywords, inputs.get("grad_out")))
            raise NotImplementedError("the call was only written down")
        call = functools.partial(self._caller.function, *arguments, **keywords)
        is_replayed = task.attributes.get("features", {}).get("cuda_graph")
        returned = self._graphs.run(task, call, tensors, keywords) if is_replayed else call()

        out, lse = self._caller.out_and_lse(task, returned)
        usable = tensors.deliver("out", keywords.get("out") if out is None else out)
        if usable and out is not None and self._earlier.is_reused(out, tensors.regions()):
            task.reply["reused"] = "out"
        if "lse" in task.outputs:
            tensors.deliver("lse", lse)
        if leaves and usable:
            self._differentiate(out, leaves, tensors)
        tensors.finish()

    @staticmethod
    def _differentiate(out: torch.Tensor, leaves: dict[str, torch.Tensor], tensors: Tensors) -> None:
        if not out.requires_grad:
            raise NotImplementedError("the output has no autograd")
        # What torch.autograd.grad calls, without its import of SymPy, which costs each worker half a second.
        engine: Any = torch.autograd.Variable._execution_engine
        grad_out = tensors.inputs["grad_out"][: len(out)]  # `out` may lack the spare rows.
        gradients = engine.run_backward(
            (out,), (grad_out,), False, False, tuple(leaves.values()), True, accumulate_grad=False
        )
        for (name, leaf), gradient in zip(leaves.items(), gradients):
            if gradient is None and name == "mask":
                raise NotImplementedError("the function gives the mask no gradient")
            tensors.deliver("d" + name, torch.zeros_like(leaf) if gradient is None else gradient)
