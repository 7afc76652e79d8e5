"""SageAttention, which rounds q and k to int8 inside."""

from __future__ import annotations

from attest_engines import EngineKernel
from sageattention import sageattn
from torch import Tensor


class Attention(EngineKernel):
    precision = ("int8_qk",)
    supports = (
        "dtype in [f16, bf16] and head_dim in [64, 96, 128] and v_head_dim == head_dim and not backward"
        " and (causal == none or q_len == kv_len) and not varlen and page_size == 0 and op == sdpa"
    )

    def __call__(self, q: Tensor, k: Tensor, v: Tensor, softmax_scale: float, causal: bool) -> Tensor:
        # Release 1 takes the mean off k in place, which would fail every case and hide all else.
        out: Tensor = sageattn(q, k.clone(), v, tensor_layout="NHD", is_causal=causal, sm_scale=softmax_scale)
        return out


attention = Attention("sageattention", {sageattn: "q k v tensor_layout is_causal sm_scale"})
