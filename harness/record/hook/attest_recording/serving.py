"""Watches the functions that speak FlashAttention's vocabulary, and describes each call as a serving step."""

from __future__ import annotations

import functools
import inspect
from dataclasses import dataclass
from types import ModuleType
from typing import Any, Callable

import torch
from torch import Tensor

from attest_recording.log import SAMPLE_INTERVAL, log
from attest_recording.tensors import TYPES, can_be_read, gradient_settings, is_real, sample_scores, unobserved, view_of

FUNCTIONS = """flash_attn_func flash_attn_varlen_func flash_attn_with_kvcache flash_mla_with_kvcache unified_attention
    varlen_attn"""
OTHER_NAMES = {
    **{"query": "q", "key": "k", "value": "v", "scale": "softmax_scale", "is_causal": "causal"},
    **{"cu_seq_q": "cu_seqlens_q", "cu_seq_k": "cu_seqlens_k", "max_k": "max_seqlen_k"},
    **{"cache_seqlens": "seqused_k", "page_table": "block_table", "s_aux": "sinks", "learnable_sink": "sinks"},
}
CODES = {
    "float8_e4m3fn": "e4m3",
    "float8_e5m2": "e5m2",
    "float8_e4m3fnuz": "e4m3fnuz",
    "float8_e5m2fnuz": "e5m2fnuz",
    "int8": "int8",
}


@dataclass
class Step:
    q: Tensor  # [T,H,D]
    k: Tensor  # [T,Hkv,D], or the pool as [pages,page_size,Hkv,D]
    v: Tensor
    settings: dict[str, Any]
    # These read the device.
    lengths: Callable[[], tuple[list[int], list[int]]]
    first_page: Callable[[], int] | None = None
    hint: Any = None  # It changes when the lengths do, as far as the host knows.


def watch(owner: Any, name: str, on_call: Callable[[dict[str, Any]], None]) -> None:
    """`on_call` gets the arguments by name, with the defaults, once the function has returned."""
    function = getattr(owner, name, None)
    if not inspect.isfunction(function):
        return
    parameters = inspect.signature(function).parameters
    defaults = {name: each.default for name, each in parameters.items() if each.default is not each.empty}

    @functools.wraps(function)
    def watched(*arguments: Any, **keywords: Any) -> Any:
        returned = function(*arguments, **keywords)
        if not torch.compiler.is_compiling():
            with unobserved():
                on_call({**defaults, **dict(zip(parameters, arguments)), **keywords})
        return returned

    setattr(owner, name, watched)


def feature_settings(causal: Any, left: int | None, softcap: float | None, scale: float | None, sinks: Any) -> Any:
    return {
        "causal": "bottom_right" if causal else "none",
        "window_left": -1 if left is None else max(left, -1),
        "softcap": softcap or 0,
        "scale": scale,
        "sinks": sinks is not None,
    }


def _describe(step: Step) -> dict[str, Any]:
    q, k, v = step.q, step.k, step.v
    settings = {"dtype": TYPES.get(q.dtype, "bf16"), **gradient_settings(q, k, v), **step.settings}
    if k.dtype not in TYPES:
        settings.update(kv_quant=CODES[str(k.dtype).split(".")[1]], q_quant=q.dtype not in TYPES)
        settings.setdefault("descale", "tensor")
    tensors = {name: view_of((x if x.dim() == 4 else x[None]).transpose(1, 2)) for name, x in zip("qkv", (q, k, v))}
    if step.first_page:
        settings["page_size"] = k.shape[1]
    queries, keys = step.lengths()
    settings["spare_rows"] = min(len(q) - sum(queries), 1024)
    return {"settings": settings, "tensors": tensors, "queries": queries, "keys": keys}


def _sample(step: Step) -> dict[str, float]:
    queries, keys = step.lengths()
    if step.k.dtype not in TYPES or not keys or not keys[0]:
        return {}
    k = step.k[step.first_page()] if step.first_page else step.k
    return sample_scores(step.q[: queries[0]].transpose(0, 1), k[: keys[0]].transpose(0, 1), step.settings["scale"])


def note_step(step: Step) -> None:
    if not is_real(step.q):
        return
    if not can_be_read(step.q):
        raise NotImplementedError("they were captured in a CUDA graph, whose replays cannot be seen")
    kind = (step.q.dtype, step.k.dtype, step.q.shape[1:], step.k.shape[-2:], *step.settings.values())
    # A step's layers share its lengths, so the device is seldom waited for.
    sizes = (step.q.shape[0], step.q.stride(), step.hint, log.calls[kind] // SAMPLE_INTERVAL)
    log.note(kind, sizes, lambda: _describe(step), lambda: _sample(step))


def _note_flash_call(given: dict[str, Any]) -> None:
    call = {OTHER_NAMES.get(name, name): value for name, value in given.items() if value is not None}
    q, table = call["q"], call.get("block_table")
    k = call["k_cache" if "k_cache" in call else "k"]
    v = k[..., : call["head_dim_v"]] if "head_dim_v" in call else call["v_cache" if "v_cache" in call else "v"]
    appended = call["k"].shape[1] if "k_cache" in call and "k" in call else 0

    def lengths() -> tuple[list[int], list[int]]:
        queries = call["cu_seqlens_q"].diff().tolist() if "cu_seqlens_q" in call else [q.shape[1]] * len(q)
        if "seqused_k" in call:
            return queries, (torch.as_tensor(call["seqused_k"]).expand(len(queries)) + appended).tolist()
        return queries, call["cu_seqlens_k"].diff().tolist() if "cu_seqlens_k" in call else [k.shape[1]] * len(q)

    left, right = call.get("window_size", (-1, -1))
    is_causal = call.get("causal") or right == 0
    settings = feature_settings(is_causal, left, call.get("softcap"), call.get("softmax_scale"), call.get("sinks"))
    settings.update(window_right=-1 if is_causal or right is None else right, alibi="alibi_slopes" in call)
    settings.update(dropout=call.get("dropout_p", 0), lse=bool(call.get("return_softmax_lse")))
    if "k_scale_cache" in call:
        settings["descale"] = "token"
    if "head_dim_v" in call:
        settings["pool"] = "latent"
    keys, values = (x[0] if table is None and x.dim() == 4 else x for x in (k, v))
    hint = (q.shape, k.shape, call.get("max_seqlen_k"), getattr(table, "shape", None))
    first_page = None if table is None else lambda: int(table[0, 0])
    note_step(Step(q if q.dim() == 3 else q.flatten(0, 1), keys, values, settings, lengths, first_page, hint))


def watch_flash_attention(module: ModuleType) -> None:
    for name in FUNCTIONS.split():
        if getattr(getattr(module, name, None), "__module__", "") == module.__name__:
            watch(module, name, _note_flash_call)
