"""jax.nn.dot_product_attention under jit, on cuDNN's fused kernels."""

from __future__ import annotations

from attest_jax import JaxAttention


class Attention(JaxAttention):
    implementation = "cudnn"
    compiles = True
    skip_probes = True
    supports = (
        "dtype in [f16, bf16] and head_dim % 8 == 0 and head_dim <= 256 and v_head_dim == head_dim"
        " and window_right < 0 and (window_left < 0 or causal == top_left and q_len <= kv_len)"
        " and (not backward or q_len % 2 == 0 and kv_len % 2 == 0)"
    )
    precision: list[str] = []
    conventions = dict.fromkeys(["empty_rows", "zero_sizes", "invalid_calls"], "any")


attention = Attention()
