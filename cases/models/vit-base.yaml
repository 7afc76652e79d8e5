# Recorded by attest from: python tools/lib/run_model.py vit-base
version: 1
cases:
  - {name: prefill, calls: 12, batch: 2, q_heads: 12, q_len: 197, kv_len: 197, dtype: bf16, q_exp: 1, q_layout: bshd, k_layout: bshd, v_layout: bshd}
  - {name: prefill_sharpest, batch: 2, q_heads: 12, q_len: 197, kv_len: 197, dtype: bf16, q_exp: 2, q_layout: bshd, k_layout: bshd, v_layout: bshd}  # scores up to 34.18
  - {name: prefill, calls: 12, batch: 2, q_heads: 12, q_len: 197, kv_len: 197, q_exp: 1, q_layout: bshd, k_layout: bshd, v_layout: bshd}
  - {name: prefill_sharpest, batch: 2, q_heads: 12, q_len: 197, kv_len: 197, q_exp: 2, q_layout: bshd, k_layout: bshd, v_layout: bshd}  # scores up to 34.2
