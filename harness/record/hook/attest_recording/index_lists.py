"""Watches SGLang's Triton kernels and FlashInfer's wrappers, which name each sequence's pages in one long list."""

from __future__ import annotations

import itertools
import weakref
from types import ModuleType
from typing import Any

import torch

from attest_recording.serving import Step, feature_settings, note_step, watch

plans: weakref.WeakKeyDictionary[Any, dict[str, Any]] = weakref.WeakKeyDictionary()
plan_numbers = itertools.count()


def _note_sglang_call(call: dict[str, Any]) -> None:
    is_decode = "q" in call

    def lengths() -> tuple[list[int], list[int]]:
        stored = call["kv_indptr"].diff()
        if is_decode:
            return [1] * len(call["q"]), stored[: len(call["q"])].tolist()
        queries = call["qo_indptr"].diff()
        return queries.tolist(), (stored[: len(queries)] + queries).tolist()

    left = call.get("sliding_window_size")
    causal = call.get("is_causal", True)
    settings = feature_settings(causal, left, call.get("logit_cap"), call.get("sm_scale"), call.get("sinks"))
    k, v = (x if x.dim() == 4 else x[:, None] for x in (call["k_buffer"], call["v_buffer"]))
    q, hint = call["q" if is_decode else "q_extend"], call["kv_indices"].shape
    note_step(Step(q, k, v, settings, lengths, lambda: int(call["kv_indices"][:1].sum()) // k.shape[1], hint))


def watch_sglang(module: ModuleType) -> None:
    watch(module, "decode_attention_fwd", _note_sglang_call)
    watch(module, "extend_attention_fwd", _note_sglang_call)


def _keep_plan(call: dict[str, Any]) -> None:
    named = {name.replace("paged_kv_", ""): value for name, value in call.items() if name != "self"}
    plans[call["self"]] = {**named, "number": next(plan_numbers)}


def _note_flashinfer_run(call: dict[str, Any]) -> None:
    if call["self"] not in plans:
        raise NotImplementedError("their FlashInfer wrapper was not planned by its `plan`")
    plan, cache = plans[call["self"]], call["paged_kv_cache"]
    k, v = cache.unbind(1) if isinstance(cache, torch.Tensor) else cache
    if k.dim() == 3:
        k, v = k[:, None], v[:, None]
    elif call["self"]._kv_layout == "HND":
        k, v = k.transpose(1, 2), v.transpose(1, 2)

    def lengths() -> tuple[list[int], list[int]]:
        pages = plan["indptr"].diff().cpu()
        keys = ((pages - 1) * plan["page_size"] + plan["last_page_len"].cpu()).where(pages > 0, 0).tolist()
        return plan["qo_indptr"].diff().tolist() if "qo_indptr" in plan else [len(call["q"]) // len(keys)] * len(
            keys
        ), keys

    causal, scale = plan.get("causal", True), plan.get("sm_scale")
    settings = feature_settings(causal, plan.get("window_left"), plan.get("logits_soft_cap"), scale, call.get("sinks"))
    settings["lse"] = bool(call.get("return_lse"))
    note_step(Step(call["q"], k, v, settings, lengths, lambda: int(plan["indices"][0]), plan["number"]))


def watch_flashinfer(module: ModuleType) -> None:
    for name in ("BatchDecodeWithPagedKVCacheWrapper", "BatchPrefillWithPagedKVCacheWrapper"):
        wrapper = getattr(module, name, None)
        if getattr(wrapper, "__module__", "") == module.__name__:
            watch(wrapper, "plan", _keep_plan)
            watch(wrapper, "begin_forward", _keep_plan)
            watch(wrapper, "run", _note_flashinfer_run)
