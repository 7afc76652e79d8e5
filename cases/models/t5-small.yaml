# Recorded by attest from: python tools/lib/run_model.py t5-small
version: 1
cases:
  - {name: decode, calls: 6, batch: 3, q_heads: 8, q_len: 1, kv_len: 1, dtype: bf16, scale: 1, mask: float, mask_shape: 1hqk, mask_pattern: dense, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 216, batch: 3, q_heads: 8, q_len: 1, kv_len: 37, dtype: bf16, scale: 1, mask: float, mask_shape: 1hqk, mask_pattern: dense, q_exp: -2, q_layout: bshd}
  - {name: decode_sharpest, batch: 3, q_heads: 8, q_len: 1, kv_len: 37, dtype: bf16, scale: 1, mask: float, mask_shape: 1hqk, mask_pattern: dense, q_exp: -1, q_layout: bshd}  # scores up to 18.1
  - {name: decode, calls: 6, q_heads: 8, q_len: 1, kv_len: 1, dtype: bf16, scale: 1, mask: float, mask_pattern: trailing, mask_bias: zero, mask_fill: min, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 390, q_heads: 8, q_len: 1, kv_len: 33, dtype: bf16, scale: 1, mask: float, mask_pattern: trailing, mask_bias: zero, mask_fill: min, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 222, batch: 3, q_heads: 8, q_len: 1, kv_len: 30, dtype: bf16, scale: 1, mask: float, mask_pattern: trailing, mask_bias: zero, mask_fill: min, q_exp: -2, q_layout: bshd}
  - {name: decode_sharpest, batch: 3, q_heads: 8, q_len: 1, kv_len: 30, dtype: bf16, scale: 1, mask: float, mask_pattern: trailing, mask_bias: zero, mask_fill: min, q_exp: -1, q_layout: bshd}  # scores up to 18.12
  - {name: decode, calls: 6, batch: 3, q_heads: 8, q_len: 1, kv_len: 1, scale: 1, mask: float, mask_shape: 1hqk, mask_pattern: dense, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 216, batch: 3, q_heads: 8, q_len: 1, kv_len: 37, scale: 1, mask: float, mask_shape: 1hqk, mask_pattern: dense, q_exp: -2, q_layout: bshd}
  - {name: decode_sharpest, batch: 3, q_heads: 8, q_len: 1, kv_len: 37, scale: 1, mask: float, mask_shape: 1hqk, mask_pattern: dense, q_exp: -1, q_layout: bshd}  # scores up to 18.08
  - {name: decode, calls: 6, q_heads: 8, q_len: 1, kv_len: 1, scale: 1, mask: float, mask_pattern: trailing, mask_bias: zero, mask_fill: min, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 390, q_heads: 8, q_len: 1, kv_len: 33, scale: 1, mask: float, mask_pattern: trailing, mask_bias: zero, mask_fill: min, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 222, batch: 3, q_heads: 8, q_len: 1, kv_len: 30, scale: 1, mask: float, mask_pattern: trailing, mask_bias: zero, mask_fill: min, q_exp: -2, q_layout: bshd}
  - {name: decode_sharpest, batch: 3, q_heads: 8, q_len: 1, kv_len: 30, scale: 1, mask: float, mask_pattern: trailing, mask_bias: zero, mask_fill: min, q_exp: -1, q_layout: bshd}  # scores up to 18.08
  - {name: prefill, calls: 6, q_heads: 8, q_len: 30, kv_len: 30, dtype: bf16, scale: 1, mask: float, mask_pattern: trailing, mask_fill: min, q_exp: -2, q_layout: bshd, k_layout: bshd, v_layout: bshd}
  - {name: prefill, calls: 6, batch: 3, q_heads: 8, q_len: 30, kv_len: 30, dtype: bf16, scale: 1, mask: float, mask_pattern: trailing, mask_fill: min, q_exp: -2, q_layout: bshd, k_layout: bshd, v_layout: bshd}  # scores up to 15.11
  - {name: prefill, calls: 6, q_heads: 8, q_len: 30, kv_len: 30, scale: 1, mask: float, mask_pattern: trailing, mask_fill: min, q_exp: -2, q_layout: bshd, k_layout: bshd, v_layout: bshd}
  - {name: prefill, calls: 6, batch: 3, q_heads: 8, q_len: 30, kv_len: 30, scale: 1, mask: float, mask_pattern: trailing, mask_fill: min, q_exp: -2, q_layout: bshd, k_layout: bshd, v_layout: bshd}  # scores up to 15.15
