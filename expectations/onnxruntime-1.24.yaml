# Bugs of ONNX Runtime's Attention that 1.24.2 has on x86-64, and 1.32.0 has not.
version: 1
when: backend == "onnxruntime-cpu" and version.onnxruntime < "1.25"
rules:
  - id: onnxruntime-causal-decode
    when: kernel == "attention" and causal == top_left and q_len == 1 and kv_len > 1
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 1e17
    issue: https://github.com/microsoft/onnxruntime/issues/29020
    reason: A single causal query sees all keys, unless a mask or a window hides them too.

  - id: onnxruntime-hidden-keys
    when: >-
      kernel == "attention" and (mask_pattern in [rows, all] or mask_pattern == leading and causal != none
      or q_len > kv_len and (causal == bottom_right or window_left >= 0 or window_right >= 0)
      or special_in == k and special != none and causal != none
      or special_in == mask and special == "-inf" and special_at == first and causal == top_left)
    expect: [mismatch, nonfinite]
    sometimes: true
    signature: "out: "
    max_error: 1e17
    issue: reports/findings/onnxruntime-hidden-keys.md
    reason: Some row has no visible key with a finite score.

  - id: onnxruntime-softcap-mask
    when: softcap > 0 and (causal != none or mask != none or window_left >= 0 or window_right >= 0)
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 6e5
    issue: reports/findings/onnxruntime-softcap-mask.md
    reason: Hidden keys get the weight of a score of -softcap.

  - id: onnxruntime-f16-grouped-heads
    when: dtype == f16 and kv_heads > 1 and kv_heads < q_heads and (k_layout != contiguous or op == sdpa_with_kv_cache)
    expect: [mismatch, nonfinite]
    sometimes: true
    signature: "out: "
    max_error: 1e4
    issue: reports/findings/onnxruntime-f16-grouped-heads.md
    reason: With [B,S,H·D] inputs, some heads read the wrong memory.

  - id: onnxruntime-f16-sums-long
    when: dtype == f16 and inputs in [flat, uniform] and kv_len >= 1024
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 8
    issue: reports/findings/onnxruntime-f16-sums.md
    reason: A float16 sum of like terms stops growing.

  - id: onnxruntime-expansion-types
    when: mask == float and (dtype in [f64, bf16] and causal == top_left or mask_dtype != dtype)
    expect: error
    sometimes: true
    signature: Type Error
    issue: reports/findings/onnxruntime-expansion.md
    reason: The expanded graph mixes types.

  - id: onnxruntime-zero-heads
    when: q_heads == 0
    expect: crash
    signature: SIGFPE
    issue: reports/findings/onnxruntime-zero-heads.md
    reason: The check of the groups divides by the number of KV heads.
