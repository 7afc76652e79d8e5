"""vLLM's unified attention in Triton, with the scratch buffers that let it split short steps along the keys."""

from __future__ import annotations

from attest_engines import EngineKernel, scratch
from torch import Tensor
from vllm.v1.attention.ops.triton_unified_attention import unified_attention
from vllm.v1.kv_cache_interface import KVQuantMode

# As the engine's TritonAttentionMetadataBuilder has them.
LEAST_GRID_WITHOUT_SPLITS = 128
SEGMENTS = 16
KEYWORDS = """q k v out cu_seqlens_q max_seqlen_q seqused_k max_seqlen_k softmax_scale causal window_size block_table
    softcap q_descale k_descale v_descale kv_quant_mode alibi_slopes sinks seq_threshold_3D num_par_softmax_segments
    softmax_segm_output softmax_segm_max softmax_segm_expsum k_scale_cache v_scale_cache output_scale"""


class Attention(EngineKernel):
    # It takes other head sizes too, but each costs a compilation.
    supports = (
        "dtype in [f16, bf16] and head_dim in [64, 80, 96, 128, 256] and v_head_dim == head_dim"
        " and not backward and not lse"
        " and page_size % 16 == 0 and (causal != none or window_left < 0 and window_right < 0 and not alibi)"
        " and (kv_quant == none or kv_quant == e4m3 and descale == tensor"
        " or kv_quant in [e4m3, int8] and descale == token)"
    )

    def __call__(
        self,
        q: Tensor,
        k: Tensor,
        v: Tensor,
        out: Tensor,
        cu_seqlens_q: Tensor,
        max_seqlen_q: int,
        seqused_k: Tensor,
        max_seqlen_k: int,
        softmax_scale: float,
        causal: bool,
        window_size: tuple[int, int],
        block_table: Tensor,
        softcap: float,
        alibi_slopes: Tensor | None = None,
        sinks: Tensor | None = None,
        q_descale: Tensor | None = None,
        k_descale: Tensor | None = None,
        v_descale: Tensor | None = None,
        k_scale_cache: Tensor | None = None,
        v_scale_cache: Tensor | None = None,
        output_scale: Tensor | None = None,
    ) -> None:
        mode = KVQuantMode.NONE if k_descale is None else KVQuantMode.FP8_PER_TENSOR
        if k_scale_cache is not None:
            mode = KVQuantMode.FP8_PER_TOKEN_HEAD if k.is_floating_point() else KVQuantMode.INT8_PER_TOKEN_HEAD
        segments = (len(q), q.shape[1], SEGMENTS)
        unified_attention(
            q=q,
            k=k,
            v=v,
            out=out,
            cu_seqlens_q=cu_seqlens_q,
            max_seqlen_q=max_seqlen_q,
            seqused_k=seqused_k,
            max_seqlen_k=max_seqlen_k,
            softmax_scale=softmax_scale,
            causal=causal,
            window_size=window_size,
            block_table=block_table,
            softcap=softcap,
            q_descale=q_descale,
            k_descale=k_descale,
            v_descale=v_descale,
            k_scale_cache=k_scale_cache,
            v_scale_cache=v_scale_cache,
            output_scale=output_scale,
            kv_quant_mode=mode,
            alibi_slopes=alibi_slopes,
            sinks=sinks,
            seq_threshold_3D=LEAST_GRID_WITHOUT_SPLITS // k.shape[2],
            num_par_softmax_segments=SEGMENTS,
            softmax_segm_output=scratch(q, *segments, 1 << (q.shape[2] - 1).bit_length()),
            softmax_segm_max=scratch(q, *segments),
            softmax_segm_expsum=scratch(q, *segments),
        )


attention = Attention("vllm", {unified_attention: KEYWORDS}, empty_rows="any")
