"""Functions in FlashAttention's vocabulary: what they can take, and the keywords that say a task to them."""

from __future__ import annotations

import inspect
from typing import Any, Callable, Protocol

from attest_worker import Task

# Each value, with the names that it goes by.
NAMES = {
    "q": ["q"],
    "k": ["k"],
    "v": ["v"],
    "k_cache": ["k_cache"],
    "v_cache": ["v_cache"],
    "cu_seqlens_q": ["cu_seqlens_q"],
    "cu_seqlens_k": ["cu_seqlens_k"],
    "max_seqlen_q": ["max_seqlen_q"],
    "max_seqlen_k": ["max_seqlen_k"],
    "kv_lens": ["seqused_k", "cache_seqlens"],
    "block_table": ["block_table", "page_table"],
    "kv_indptr": ["kv_indptr"],
    "kv_indices": ["kv_indices"],
    "kv_last_page_len": ["kv_last_page_len"],
    "k_new": ["k_new"],
    "v_new": ["v_new"],
    "block_indices": ["block_indices"],
    "block_size": ["sparse_block_size"],
    "head_dim_v": ["head_dim_v"],
    "softmax_scale": ["softmax_scale"],
    "causal": ["causal"],
    "window_size": ["window_size"],
    "softcap": ["softcap"],
    "dropout_p": ["dropout_p"],
    "alibi_slopes": ["alibi_slopes"],
    "sinks": ["sinks", "s_aux", "learnable_sink"],
    "q_descale": ["q_descale"],
    "k_descale": ["k_descale"],
    "v_descale": ["v_descale"],
    "k_scale_cache": ["k_scale_cache"],
    "v_scale_cache": ["v_scale_cache"],
    "output_scale": ["output_scale"],
    "out": ["out"],
    "return_softmax_lse": ["return_softmax_lse"],
    "attest_task": ["attest_task"],
}
CONVENTIONS = dict.fromkeys(["nonfinite_inputs", "nonpositive_scale", "zero_sizes", "invalid_calls"], "any")
# Claimed for every function, so that a refusal can name what the function lacks.
ALWAYS_CLAIMED = ["bottom_right", "window", "backward", "softcap", "alibi", "sinks", "varlen", "paged", "holes", "lse"]
WEIGHTLESS_SINK = -1e30


class Memory(Protocol):
    """A task's tensors, as the arrays of some library."""

    inputs: dict[str, Any]

    def poisoned(self, name: str) -> Any:
        """An output for the function to write into, between its guard bands."""

    def filled(self, shape: tuple[int, ...], value: float, dtype: str) -> Any: ...

    def in_bfloat16(self, name: str) -> Any:
        """That input, or None if the type does not hold its values."""


class UnknownParameter(Exception):
    """The function needs an argument that attest cannot give."""


def _parameters(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        return {}
    return {name: p for name, p in parameters.items() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def is_flash(function: Callable[..., Any]) -> bool:
    named = _parameters(function).keys()
    is_dense = {"softmax_scale", "causal"} <= named and not {"is_causal", "scale", "attn_mask"} & named
    return "cu_seqlens_q" in named or "cache_seqlens" in named or is_dense


class FlashSignature:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._parameters = _parameters(function)
        self._names = {value: name for value, names in NAMES.items() for name in names if name in self._parameters}
        self._is_packed = self.takes("cu_seqlens_q")
        self._is_latent = not self.takes("v") and not self.takes("v_cache")
        self._has_16_bit_sinks = self._names.get("sinks", "sinks") != "sinks"
        for name, parameter in self._parameters.items():
            if parameter.default is parameter.empty and name not in self._names.values():
                known = ", ".join(name for names in NAMES.values() for name in names)
                raise UnknownParameter(f"its parameter '{name}' has no default, and is none of these: {known}")

    def takes(self, value: str) -> bool:
        return value in self._names

    def needs(self, value: str) -> bool:
        return self.takes(value) and self._parameters[self._names[value]].default is inspect.Parameter.empty

    def features(self) -> list[str]:
        by_signature = {
            "packed": self._is_packed,
            "tokens_first": not self._is_packed,
            "page_lists": self.takes("kv_indices"),
            "new_keys": self.takes("k_new"),
            "block_lists": self._is_packed and self.takes("block_indices"),
            "token_scales": self._is_packed and self.takes("k_scale_cache"),
            "output_scale": self._is_packed and self.takes("output_scale"),
            "kv_cache": not self._is_packed and all(map(self.takes, ["k_cache", "v_cache", "k", "v", "kv_lens"])),
        }
        return ALWAYS_CLAIMED + [feature for feature, has_it in by_signature.items() if has_it]

    def condition(self) -> str:
        """Holds for the cases that give a value to each table or list that has no default."""
        needs = {
            "page_size > 0": self.needs("block_table") or self.needs("kv_indices"),
            "sparse_block > 0": self.needs("block_indices"),
            "out_quant": self.needs("output_scale"),
            "descale == token": self.needs("k_scale_cache"),
            "pool == latent and head_dim == 576 and v_head_dim == 512": self._is_latent,
        }
        return " and ".join(term for term, is_needed in needs.items() if is_needed)

    def keywords_for(self, task: Task, memory: Memory) -> dict[str, Any]:
        """Raises NotImplementedError if the function lacks one that the call needs."""
        needed, neutral = self._tensors(task, memory)
        attributes, inputs = task.attributes, memory.inputs
        q = inputs["q"]
        window = (attributes.get("window_left", -1), attributes.get("window_right", -1))
        settings = {
            "softmax_scale": (attributes.get("scale"), max(q.shape[-1], 1) ** -0.5),
            "causal": (attributes["causal"] != "none" or None, False),
            "window_size": (None if window == (-1, -1) else window, window),
            "softcap": (attributes["softcap"] or None, 0.0),
            "return_softmax_lse": ("lse" in task.outputs or None, False),
            "dropout_p": (None, 0.0),
        }
        for value, (given, otherwise) in settings.items():
            if given is not None:
                needed[value] = given
            # A function's own default, such as causal=True, need not be FlashAttention's.
            elif self.takes(value) and self._parameters[self._names[value]].default not in (None, (None, None)):
                needed[value] = otherwise
        for value in ("max_seqlen_q", "max_seqlen_k"):
            if self.takes(value):
                needed[value] = attributes.get(value, inputs["k"].shape[1])
        if self.takes("head_dim_v"):
            needed["head_dim_v"] = inputs["v"].shape[-1]
        if self._is_latent:
            needed = {value: argument for value, argument in needed.items() if value not in ("v", "v_cache")}
        if "block_indices" in inputs:
            block_size = int(attributes["features"]["sparse_block"])
            # Lists with no size beside them name single keys.
            if block_size > 1 or self.takes("block_size"):
                needed["block_size"] = block_size
        for value in needed:
            if not self.takes(value):
                raise NotImplementedError(f"the function has no keyword '{NAMES[value][0]}'")
        for value in filter(self.needs, self._names.keys() - needed.keys() - {"out", "attest_task"}):
            needed[value] = neutral[value] if value in neutral else self._without_effect(value, memory)
        return {self._names[value]: argument for value, argument in needed.items()}

    def _tensors(self, task: Task, memory: Memory) -> tuple[dict[str, Any], dict[str, Any]]:
        """Those that the call needs, and those that say again what others say."""
        inputs = memory.inputs
        needed: dict[str, Any] = {name: tensor for name, tensor in inputs.items() if name != "grad_out"}
        repeated = {}
        if self._is_packed:
            is_paged = "block_table" in inputs or "kv_indices" in inputs
            lengths = "kv_lens" if is_paged and self.takes("kv_lens") else "cu_seqlens_k"
            for value in {"kv_lens", "cu_seqlens_k"} - (set() if "kv_indices" in inputs else {lengths}):
                repeated[value] = needed.pop(value)
        elif "k_cache" in inputs:
            needed["kv_lens"] = memory.filled(inputs["q"].shape[:1], task.attributes["start_pos"], "i32")
        else:
            repeated["kv_lens"] = memory.filled(inputs["q"].shape[:1], inputs["k"].shape[1], "i32")
        if self.takes("k_cache") and "k_cache" not in inputs:
            needed["k_cache"], needed["v_cache"] = needed.pop("k"), needed.pop("v")
            if "kv_lens" in repeated and self.takes("kv_lens"):
                needed.setdefault("kv_lens", repeated["kv_lens"])
        if "sinks" in needed and self._has_16_bit_sinks:
            needed["sinks"] = memory.in_bfloat16("sinks")
            if needed["sinks"] is None:
                raise NotImplementedError(f"{self._names['sinks']} is bfloat16, which does not hold this case's sinks")
        return needed, repeated

    def _without_effect(self, value: str, memory: Memory) -> Any:
        """For a parameter that has no default, in a call that does not use it."""
        inputs = memory.inputs
        heads = (inputs["q"].shape[-2],)
        if value.endswith("_descale"):
            batch = inputs["kv_lens" if self._is_packed else "q"].shape[0]
            return memory.filled((batch, inputs["k"].shape[-2]), 1, "f32")
        if value == "alibi_slopes":
            return memory.filled(heads, 0, "f32")
        if value == "sinks":
            return memory.filled(heads, WEIGHTLESS_SINK, "bf16" if self._has_16_bit_sinks else "f32")
        return None


def missing_rows(task: Task, name: str, shape: list[int], cu_seqlens_q: Any) -> int:
    """A result that ends with the last sequence is as good as one with the spare rows, which nobody reads."""
    if cu_seqlens_q is None or name not in ("out", "lse") or len(shape) != len(task.outputs[name].shape):
        return 0
    dimension = int(name == "lse")
    missing = task.outputs[name].shape[dimension] - shape[dimension]
    return missing if missing > 0 and shape[dimension] == int(cu_seqlens_q[-1]) else 0
