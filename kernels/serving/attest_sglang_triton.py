"""SGLang's Triton kernels: decode for a step of decodes alone, and extend for any other."""

from __future__ import annotations

from typing import Any

import torch
from attest_engines import EngineKernel, one_scale, scratch
from attest_worker import Task
from sglang.kernels.ops.attention.decode_attention import decode_attention_fwd
from sglang.kernels.ops.attention.extend_attention import extend_attention_fwd
from torch import Tensor

SPLITS = 8
DECODE_KEYWORDS = """q k_buffer v_buffer o kv_indptr kv_indices attn_logits attn_lse num_kv_splits max_kv_splits
    sm_scale k_scale v_scale logit_cap sinks"""
EXTEND_KEYWORDS = """q_extend k_extend v_extend o_extend k_buffer v_buffer qo_indptr kv_indptr kv_indices custom_mask
    is_causal mask_indptr max_len_extend k_scale v_scale sm_scale logit_cap sliding_window_size sinks"""


class Attention(EngineKernel):
    # Beside an fp8 cache, it does both products in fp8.
    precision = ("requantised_q", "fp8_weights")
    # Its lists name token slots. The engine leaves freed ones out of them, and a window of 0 means none.
    supports = (
        "dtype in [f16, bf16] and page_size == 1 and not freed_pages and window_left != 0 and window_right < 0"
        " and (window_left < 0 or causal != none and q_len > 1)"
        " and not backward and not lse and not alibi"
        " and (kv_quant == none or kv_quant == e4m3 and descale == tensor and not cuda_graph)"
        " and (head_dim in [64, 80, 96, 128, 256] and v_head_dim == head_dim or head_dim == 576 and v_head_dim == 512)"
    )

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        out: Tensor,
        cu_seqlens_q: Tensor,
        max_seqlen_q: int,
        kv_indptr: Tensor,
        kv_indices: Tensor,
        kv_last_page_len: Tensor,
        softmax_scale: float,
        causal: bool,
        window_size: tuple[int, int],
        softcap: float,
        attest_task: Task,
        k_new: Tensor | None = None,
        v_new: Tensor | None = None,
        sinks: Tensor | None = None,
        k_descale: Tensor | None = None,
        v_descale: Tensor | None = None,
    ) -> None:
        k_scale, v_scale = one_scale(k_descale), one_scale(v_descale)
        common = {
            "k_buffer": k[:, 0],
            "v_buffer": v[:, 0],
            "kv_indptr": kv_indptr,
            "kv_indices": kv_indices.long(),
            "sm_scale": softmax_scale,
            "k_scale": k_scale,
            "v_scale": v_scale,
            "logit_cap": softcap,
            "sinks": sinks,
        }
        attest_task.reply["kernel"] = "decode" if k_new is None else "extend"
        if k_new is None or v_new is None:
            batch = len(kv_last_page_len)
            decode_attention_fwd(
                q=q[:batch],
                o=out[:batch],
                attn_logits=scratch(q, batch, q.shape[1], SPLITS, v.shape[3]),
                attn_lse=scratch(q, batch, q.shape[1], SPLITS),
                num_kv_splits=torch.full_like(kv_last_page_len, SPLITS),
                max_kv_splits=SPLITS,
                **common,
            )
            return
        if k_descale is not None:
            # The engine quantises a step's own keys only as it stores them.
            k_new, v_new = (k_new.float() * k_scale).to(q.dtype), (v_new.float() * v_scale).to(q.dtype)
        extend_attention_fwd(
            q_extend=q,
            k_extend=k_new,
            v_extend=v_new,
            o_extend=out,
            qo_indptr=cu_seqlens_q,
            custom_mask=None,
            is_causal=causal,
            mask_indptr=None,
            max_len_extend=max_seqlen_q,
            sliding_window_size=window_size[0],
            **common,
        )


ENTRIES: dict[Any, str] = {decode_attention_fwd: DECODE_KEYWORDS, extend_attention_fwd: EXTEND_KEYWORDS}
attention = Attention("sglang", ENTRIES, empty_rows="any")
