"""ExecuTorch's CPU attention: llama::sdpa_with_kv_cache, and llama::custom_sdpa for calls without a cache."""

from __future__ import annotations

import importlib
import math
from importlib.metadata import version
from pathlib import Path

import torch
from attest_worker import Task

# The operators' Python module would load this library too, but it imports the whole exporter.
_package = importlib.import_module("executorch.extension.llm.custom_ops")
torch.ops.load_library(next(Path(_package.__path__[0]).glob("*custom_ops_aot_lib.*")))


def _require_dense(*tensors: torch.Tensor) -> None:
    if not all(tensor.is_contiguous() for tensor in tensors):
        raise NotImplementedError("ExecuTorch takes only dense tensors")


def _tokens_first(tensor: torch.Tensor, task: Task) -> torch.Tensor:
    if not tensor.transpose(1, 2).is_contiguous():
        _require_dense(tensor)
        task.add_step("copied to [B,S,H,D]")
    return tensor.transpose(1, 2).contiguous()


def _additive_matrix(mask: torch.Tensor, queries: int, keys: int, task: Task) -> torch.Tensor:
    if math.prod(mask.shape[:-2]) != 1:
        raise NotImplementedError("ExecuTorch takes one mask for all sequences and heads")
    if mask.dtype == torch.float64:
        raise NotImplementedError("ExecuTorch takes no float64 mask")
    if mask.dtype == torch.bool:
        mask = torch.where(mask, 0, -math.inf)
    task.add_step("mask as a dense float32 matrix")
    mask = mask.reshape(mask.shape[-2:]).float()
    return mask.expand(queries, keys if mask.shape[-1] == 1 else -1).contiguous()


class Attention:
    bottom_right = True
    # Without a mask, the queries must be among the keys. Windows, ALiBi and ragged batches reach it as masks.
    supports = (
        "invalid != none"
        " or (mask == none or batch <= 1 or not mask_shape in [bhqk, b1qk, bh1k, b11k, bhq1, b1q1, bh11, b111])"
        " and (q_len <= kv_len or mask != none or window_left >= 0 or window_right >= 0 or alibi or varlen)"
    )

    def __init__(self) -> None:
        self.versions = {"executorch": version("executorch")}

    def __call__(
        self,
        q: torch.Tensor,
        k: torch.Tensor,
        v: torch.Tensor,
        *,
        attest_task: Task,
        attn_mask: torch.Tensor | None = None,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
        k_cache: torch.Tensor | None = None,
        v_cache: torch.Tensor | None = None,
        start_pos: int = 0,
    ) -> torch.Tensor:
        if "grad_out" in attest_task.inputs:
            raise NotImplementedError("ExecuTorch's attention has no backward")
        if q.dtype == torch.float64:
            raise NotImplementedError("ExecuTorch's attention takes no float64")
        if k.shape != v.shape:  # Its exporter checks this, not the operator.
            raise NotImplementedError("ExecuTorch's attention takes k and v of one shape")
        out: torch.Tensor
        if k_cache is not None and v_cache is not None:
            _require_dense(q, k, v, k_cache, v_cache)
            attest_task.reply["kernel"] = "sdpa_with_kv_cache"
            out = torch.ops.llama.sdpa_with_kv_cache(
                q, k, v, k_cache, v_cache, start_pos, q.shape[1], None, 0.0, True, scale
            )
            return out
        if attn_mask is not None:
            attn_mask = _additive_matrix(attn_mask, q.shape[2], k.shape[2], attest_task)
        elif q.shape[2] > k.shape[2]:
            raise NotImplementedError("without a mask, ExecuTorch's queries are among its keys")
        elif not is_causal:
            start_pos = k.shape[2] - q.shape[2]  # Without a mask it reads the keys up to the last query's.
        is_causal = attest_task.attributes["causal"] != "none"
        q, k, v = (_tokens_first(tensor, attest_task) for tensor in (q, k, v))
        attest_task.reply["kernel"] = "custom_sdpa"
        out = torch.ops.llama.custom_sdpa(q, k, v, start_pos, attn_mask, 0.0, is_causal, scale)
        return out.transpose(1, 2)


attention = Attention()
