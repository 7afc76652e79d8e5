"""What a function can take, and the keywords that say a task to it."""

from __future__ import annotations

import inspect
from typing import Any, Callable

from attest_worker import Task

TORCH_KEYWORDS = {"attn_mask", "dropout_p", "is_causal", "scale", "enable_gqa"}
# Claimed for every function, so that a refusal can name what the function lacks.
ALWAYS_CLAIMED = ["backward", "dropout", "softcap", "alibi", "sinks", "varlen", "paged", "holes", "lse", "any_rank"]
# Without these keywords the harness says the same in another way.
COMPOSABLE = {"window": {"window_size"}, "kv_cache": {"k_cache", "v_cache", "start_pos"}}


# A function has these if it has a true attribute of that name.
DECLARED = ["causal_with_mask", "bottom_right"]


def accepted_keywords(function: Callable[..., Any]) -> set[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return TORCH_KEYWORDS
    named = {p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    return named | TORCH_KEYWORDS if any(p.kind == p.VAR_KEYWORD for p in parameters) else named


def features(function: Callable[..., Any]) -> list[str]:
    accepted = accepted_keywords(function)
    found = [*ALWAYS_CLAIMED, *(feature for feature, needed in COMPOSABLE.items() if needed <= accepted)]
    return found + [feature for feature in DECLARED if getattr(function, feature, False)]


def keywords_for(task: Task, inputs: dict[str, Any], accepted: set[str]) -> dict[str, Any]:
    """Only those that are not default. Raises NotImplementedError if the function lacks one."""
    attributes = task.attributes
    window = (attributes.get("window_left", -1), attributes.get("window_right", -1))
    gqa_is_implied = "k_cache" in inputs and "enable_gqa" not in accepted
    keywords = {
        "attn_mask": inputs.get("mask"),
        "dropout_p": attributes["dropout"] or None,
        "is_causal": attributes["causal"] == "top_left" or None,
        "scale": attributes.get("scale"),
        "enable_gqa": (attributes["enable_gqa"] and not gqa_is_implied) or None,
        "window_size": None if window == (-1, -1) else window,
        "softcap": attributes["softcap"] or None,
        "return_lse": "lse" in task.outputs or None,
        "start_pos": attributes.get("start_pos"),
        **{name: tensor for name, tensor in inputs.items() if name not in ("q", "k", "v", "mask", "grad_out")},
    }
    keywords = {name: value for name, value in keywords.items() if value is not None}
    for name in keywords:
        if name not in accepted:
            raise NotImplementedError(f"the function has no keyword '{name}'")
    return keywords
