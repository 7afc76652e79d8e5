"""Turns a task into a call of the user's function."""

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
from attest_function.compile_watch import compile_watch
from attest_function.device import context_is_lost
from attest_function.earlier_results import EarlierResults
from attest_function.fallback import fallback_watch
from attest_function.flash_signature import CONVENTIONS, FlashSignature, is_flash, with_spare_rows
from attest_function.graph_replay import GraphReplay
from attest_function.holes import hole_guard
from attest_function.signature import accepted_keywords, features, keywords_for, refuse_other_ranks
from attest_function.tensors import DTYPES, Tensors

# What autograd says of a function that cannot be differentiated.
NO_AUTOGRAD = re.compile(r"derivative for .* is not implemented|requires? grad|no autograd formula", re.IGNORECASE)


class FunctionKernel:
    def __init__(self, function: Callable[..., Any], name: str, device: str, is_users: bool) -> None:
        self._function = function
        self._name = name
        self._device = device
        self._accepted = accepted_keywords(function)
        self._may_fall_back = is_users and function is not torch.nn.functional.scaled_dot_product_attention
        self._earlier = EarlierResults()
        self._graphs = GraphReplay()
        self._flash = FlashSignature(function) if is_flash(function) else None

    def hello(self, facts: dict[str, Any]) -> dict[str, Any]:
        """With what the function's attributes declare."""
        facts["versions"].update(self._declared("versions", dict) or {})
        supports = self._declared("supports", str)
        conventions = {str(name): str(value) for name, value in (self._declared("conventions", dict) or {}).items()}
        if self._flash:
            facts["caps"]["flash_vocabulary"] = True
            conventions = {**CONVENTIONS, **conventions}
            if needed := self._flash.condition():
                supports = f"{needed} and ({supports})" if supports else needed
        by_signature = self._flash.features() if self._flash else features(self._function)
        further = {
            "guard_pages": self._device == "cpu" or not torch.version.hip,
            "cuda_graph": self._device != "cpu",
            "descale": {"k_descale", "v_descale"} <= self._accepted or "token_scales" in by_signature,
            "q_descale": "q_descale" in self._accepted,
        }
        return {
            "facts": facts,
            "features": by_signature + [feature for feature, has_it in further.items() if has_it],
            "dtypes": list(DTYPES),
            "precision": self._declared("precision", (list, tuple)),
            "supports": supports,
            "skip_probes": self._declared("skip_probes", bool),
            "compiles": self._declared("compiles", bool),
            "forced_kernel": self._declared("forced_kernel", str),
            "conventions": conventions,
            "forbid_fallback": self._declared("forbid_fallback", bool),
        }

    def _declared(self, name: str, kind: Any) -> Any:
        """A module may have an attribute of that name for its own ends, such as `precision = 16`."""
        value = getattr(self._function, name, None)
        return value if isinstance(value, kind) else None

    def __call__(self, task: Task) -> None:
        task.reply["kernel"] = self._name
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

    def _refuse_if_unsupported(self, task: Task, error: Exception) -> None:
        # A wrapper that takes **kwargs may hand them to something that does not.
        missing = re.search(r"unexpected keyword argument '(\w+)'", str(error))
        if isinstance(error, TypeError) and missing and missing[1] in self._accepted:
            raise NotImplementedError(f"the function has no keyword '{missing[1]}'") from error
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
        leaves = {name: tensor.requires_grad_() for name, tensor in inputs.items() if "d" + name in task.outputs}
        if self._flash:
            arguments, keywords = [], self._flash.keywords_for(task, inputs)
        else:
            refuse_other_ranks(self._function, inputs["q"])
            arguments, keywords = [inputs[name] for name in "qkv"], keywords_for(task, inputs, self._accepted)
        if task.attributes["dropout"]:
            torch.manual_seed(task.attributes["seed"])
            random.seed(task.attributes["seed"])
        if "out" in self._accepted and not leaves:
            keywords["out"] = tensors.poisoned("out")
        elif self._flash and self._flash.needs("out"):
            raise NotImplementedError("a function that writes into `out` has no autograd")
        if "attest_task" in self._accepted:
            keywords["attest_task"] = task
        if path := os.environ.get("ATTEST_CALL_FILE"):
            Path(path).write_text(call_text(arguments, keywords, inputs.get("grad_out")))
            raise NotImplementedError("the call was only written down")
        call = functools.partial(self._function, *arguments, **keywords)
        is_replayed = task.attributes.get("features", {}).get("cuda_graph")
        returned = self._graphs.run(task, call, tensors, keywords) if is_replayed else call()

        has_lse = isinstance(returned, tuple) and len(returned) > 1 and ("lse" in task.outputs or self._flash)
        out, lse = returned[:2] if has_lse else (returned, None)
        out, lse = with_spare_rows(out, 0, inputs), with_spare_rows(lse, 1, inputs)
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
        gradients = engine.run_backward(
            (out,), (tensors.inputs["grad_out"],), False, False, tuple(leaves.values()), True, accumulate_grad=False
        )
        for (name, leaf), gradient in zip(leaves.items(), gradients):
            if gradient is None and name == "mask":
                raise NotImplementedError("the function gives the mask no gradient")
            tensors.deliver("d" + name, torch.zeros_like(leaf) if gradient is None else gradient)
