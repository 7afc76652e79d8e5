"""What the user's function declares, and the arguments that say a task to it, whichever library's arrays it takes."""

from __future__ import annotations

import re
from typing import Any, Callable

from attest_worker import Task

from attest_function.flash_signature import CONVENTIONS, FlashSignature, Memory, is_flash
from attest_function.signature import accepted_keywords, features, keywords_for


class Caller:
    def __init__(self, function: Callable[..., Any], axes: str, has_any_rank: bool = False) -> None:
        self.function = function
        self._accepted = accepted_keywords(function)
        self._flash = FlashSignature(function) if is_flash(function) else None
        self._axes = axes or self._declared("axes", str)
        self._has_any_rank = has_any_rank or getattr(function, "any_rank", False)

    def hello(self, facts: dict[str, Any], dtypes: list[str], abilities: dict[str, bool]) -> dict[str, Any]:
        """`abilities` adds the features that are true, and takes away the others."""
        facts["versions"].update(self._declared("versions", dict) or {})
        supports = self._declared("supports", str)
        conventions = {str(name): str(value) for name, value in (self._declared("conventions", dict) or {}).items()}
        if self._flash:
            facts["caps"]["flash_vocabulary"] = True
            conventions = {**CONVENTIONS, **conventions}
            if needed := self._flash.condition():
                supports = f"{needed} and ({supports})" if supports else needed
        by_signature = self._flash.features() if self._flash else features(self.function)
        claims = {
            **dict.fromkeys(by_signature, True),
            "descale": {"k_descale", "v_descale"} <= self._accepted or "token_scales" in by_signature,
            "q_descale": "q_descale" in self._accepted,
            "bshd": self._axes == "bshd" and not self._flash,
            **abilities,
        }
        return {
            "facts": facts,
            "features": [feature for feature, has_it in claims.items() if has_it],
            "dtypes": dtypes,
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
        value = getattr(self.function, name, None)
        return value if isinstance(value, kind) else None

    def arguments_for(self, task: Task, memory: Memory) -> tuple[list[Any], dict[str, Any]]:
        """Raises NotImplementedError if the function cannot take the call."""
        inputs = memory.inputs
        if self._flash:
            arguments, keywords = [], self._flash.keywords_for(task, memory)
        elif inputs["q"].ndim == 4 or self._has_any_rank:
            arguments, keywords = [inputs[name] for name in "qkv"], keywords_for(task, inputs, self._accepted)
        else:
            raise NotImplementedError("ranks 3 and 5 need `function.any_rank = True`")
        if "out" in self._accepted and not differentiated(task):
            keywords["out"] = memory.poisoned("out")
        elif self._flash and self._flash.needs("out"):
            raise NotImplementedError("a function that writes into `out` has no autograd")
        if "attest_task" in self._accepted:
            keywords["attest_task"] = task
        return arguments, keywords

    def out_and_lse(self, task: Task, returned: Any) -> tuple[Any, Any]:
        has_lse = isinstance(returned, tuple) and len(returned) > 1 and ("lse" in task.outputs or self._flash)
        return (returned[0], returned[1]) if has_lse else (returned, None)

    def refuse_if_keyword_is_missing(self, error: Exception) -> None:
        """A wrapper that takes **kwargs may hand them to something that does not."""
        missing = re.search(r"unexpected keyword argument '(\w+)'", str(error))
        if isinstance(error, TypeError) and missing and missing[1] in self._accepted:
            raise NotImplementedError(f"the function has no keyword '{missing[1]}'") from error


def differentiated(task: Task) -> list[str]:
    """The inputs whose gradients the task wants."""
    return [name for name in task.inputs if "d" + name in task.outputs]


def task_literal(task: Task) -> str:
    """Source that stands in for the task in an exported script."""
    names = f"inputs={list(task.inputs)!r}, outputs={list(task.outputs)!r}"
    return f"SimpleNamespace(op={task.op!r}, attributes={task.attributes!r}, {names}, reply={{}}, add_step=print)"
