"""torch.nn.attention.varlen: the sequences of a padded batch are packed end to end, and the results unpacked."""

from __future__ import annotations

import inspect
from typing import Any

import torch
from attest_worker import Task
from torch import Tensor
from torch.nn.attention.varlen import AuxRequest, varlen_attn

NAMES_GQA = "enable_gqa" in inspect.signature(varlen_attn).parameters


class Packing:
    """Moves rows between [B,H,S,...] and [tokens,H,...]."""

    def __init__(self, padded: Tensor, lengths: Tensor | None) -> None:
        batch, self.longest = padded.shape[0], padded.shape[2]
        if lengths is None:
            lengths = torch.full((batch,), self.longest, device=padded.device)
        self._real = torch.arange(self.longest, device=padded.device) < lengths[:, None]
        self.starts = torch.nn.functional.pad(lengths.cumsum(0), (1, 0)).int()

    def pack(self, padded: Tensor) -> Tensor:
        return padded.transpose(1, 2)[self._real].contiguous()

    def unpack(self, packed: Tensor, padding: float) -> Tensor:
        padded = packed.new_full((*self._real.shape, *packed.shape[1:]), padding)
        return padded.index_put((self._real,), packed).transpose(1, 2)


class Attention:
    bottom_right = True
    supports = (
        "dtype in [f16, bf16] and head_dim % 8 == 0 and head_dim <= 256 and v_head_dim == head_dim and batch > 0"
        " and (causal != top_left or q_len == kv_len or invalid != none)"
    )

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        *,
        attest_task: Task,
        is_causal: bool = False,
        scale: float | None = None,
        enable_gqa: bool = False,
        window_size: tuple[int, int] = (-1, -1),
        q_lens: Tensor | None = None,
        kv_lens: Tensor | None = None,
        return_lse: bool = False,
    ) -> Any:
        queries, keys = Packing(q, q_lens), Packing(k, kv_lens)
        if is_causal and not torch.equal(queries.starts, keys.starts):
            raise NotImplementedError("varlen_attn aligns a causal mask at the bottom right")
        if enable_gqa and not NAMES_GQA:
            raise NotImplementedError("this varlen_attn has no enable_gqa")
        if is_causal or attest_task.attributes["causal"] == "bottom_right":
            window_size = (window_size[0], 0)
        attest_task.reply["kernel"] = "varlen"
        attest_task.add_step("sequences packed end to end")
        grouping: dict[str, Any] = {"enable_gqa": True} if enable_gqa else {}
        out, lse = varlen_attn(
            *(queries.pack(q), keys.pack(k), keys.pack(v), queries.starts, keys.starts, queries.longest, keys.longest),
            return_aux=AuxRequest(lse=True),
            scale=scale,
            window_size=window_size,
            **grouping,
        )
        out = queries.unpack(out, 0)
        # Its docstring says [tokens,H], but the flash kernel's [H,tokens] comes through.
        return (out, queries.unpack(lse.T, -torch.inf)) if return_lse else out


attention = Attention()
