# Recorded by attest from: python tools/lib/run_model.py whisper-tiny
version: 1
cases:
  - {name: cross, calls: 4, q_heads: 6, q_len: 4, kv_len: 1500, dtype: bf16, scale: 1, q_exp: -3}
  - {name: cross_sharpest, q_heads: 6, q_len: 4, kv_len: 1500, dtype: bf16, scale: 1, q_exp: -2}  # scores up to 17.41
  - {name: cross, calls: 4, q_heads: 6, q_len: 4, kv_len: 1500, scale: 1, q_exp: -3}
  - {name: cross_sharpest, q_heads: 6, q_len: 4, kv_len: 1500, scale: 1, q_exp: -2}  # scores up to 17.49
  - {name: decode, calls: 4, q_heads: 6, q_len: 1, kv_len: 5, dtype: bf16, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 236, q_heads: 6, q_len: 1, kv_len: 64, dtype: bf16, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 4, q_heads: 6, q_len: 1, kv_len: 65, dtype: bf16, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 32, q_heads: 6, q_len: 1, kv_len: 73, dtype: bf16, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 276, q_heads: 6, q_len: 1, kv_len: 1500, dtype: bf16, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode_sharpest, q_heads: 6, q_len: 1, kv_len: 1500, dtype: bf16, scale: 1, q_exp: -1, q_layout: bshd}  # scores up to 17.68
  - {name: decode, calls: 4, q_heads: 6, q_len: 1, kv_len: 5, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 236, q_heads: 6, q_len: 1, kv_len: 64, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 4, q_heads: 6, q_len: 1, kv_len: 65, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 32, q_heads: 6, q_len: 1, kv_len: 73, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode, calls: 276, q_heads: 6, q_len: 1, kv_len: 1500, scale: 1, q_exp: -2, q_layout: bshd}
  - {name: decode_sharpest, q_heads: 6, q_len: 1, kv_len: 1500, scale: 1, q_exp: -1, q_layout: bshd}  # scores up to 17.59
  - {name: prefill, calls: 4, q_heads: 6, q_len: 4, kv_len: 4, dtype: bf16, causal: top_left, scale: 1, q_exp: -3}
  - {name: prefill_sharpest, q_heads: 6, q_len: 4, kv_len: 4, dtype: bf16, causal: top_left, scale: 1, q_exp: -2}  # scores up to 5.43
  - {name: prefill, calls: 4, q_heads: 6, q_len: 4, kv_len: 4, causal: top_left, scale: 1, q_exp: -3}
  - {name: prefill_sharpest, q_heads: 6, q_len: 4, kv_len: 4, causal: top_left, scale: 1, q_exp: -2}  # scores up to 5.435
  - {name: prefill, calls: 4, q_heads: 6, q_len: 1500, kv_len: 1500, dtype: bf16, scale: 1, q_exp: -2}
  - {name: prefill_sharpest, q_heads: 6, q_len: 1500, kv_len: 1500, dtype: bf16, scale: 1, q_exp: -1}  # scores up to 17.21
  - {name: prefill, calls: 4, q_heads: 6, q_len: 1500, kv_len: 1500, scale: 1, q_exp: -2}
  - {name: prefill_sharpest, q_heads: 6, q_len: 1500, kv_len: 1500, scale: 1, q_exp: -1}  # scores up to 17.26
