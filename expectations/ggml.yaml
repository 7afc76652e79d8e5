# ggml_flash_attn_ext on the CPU, as seen with llama.cpp b9222 on x86-64.
version: 1
when: backend == "ggml-cpu" and version.ggml < "0.13"
rules:
  - id: ggml-softcap-padding
    when: softcap > 0 and mask == none and causal == none and window_left == -1 and window_right == -1 and q_len >= 64 and kv_len % 64 != 0
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 6e4
    issue: https://github.com/ggml-org/llama.cpp/pull/29034
    reason: The softcap brings a tile's padding keys back. Under a large softcap their weight is too small to see.

  - id: ggml-f16-accumulator
    when: dtype == f16 and q_len < 64 and inputs == offset_v and kv_len >= 512
    expect: mismatch
    sometimes: true
    signature: [the error leans to one side]
    max_error: 3
    issue: reports/findings/ggml-f16-accumulator.md
    reason: The roundings of a float16 sum of like terms lean one way.

  - id: ggml-f16-accumulator-long
    when: dtype == f16 and (q_len < 64 or v_head_dim % 16 != 0) and inputs in [flat, uniform] and kv_len > 2048
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 17
    issue: reports/findings/ggml-f16-accumulator.md
    reason: A float16 sum of like terms stops growing.

  - id: ggml-f16-accumulator-overflow
    when: dtype == f16 and (q_len < 64 or v_head_dim % 16 != 0) and v_exp >= 13 and kv_len >= 1024
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/ggml-f16-accumulator.md
    reason: The float16 sum overflows before it is divided.

  - id: ggml-nonfinite-scores
    when: special_in in [q, k, mask] and special != none
    expect: [nonfinite, mismatch]
    sometimes: true
    signature: "out: "
    max_error: 6e5
    issue: reports/findings/ggml-nonfinite-scores.md
    reason: Whether a non-finite score vanishes depends on its sign and its place.

  - id: ggml-value-length
    when: invalid in [v_longer, v_shorter]
    expect: accepted_invalid
    issue: reports/findings/ggml-unchecked-shapes.md
    reason: The lengths of k and v are not compared.

  - id: ggml-zero-sizes
    when: batch == 0 or q_heads == 0
    expect: crash
    signature: SIGFPE
    issue: reports/findings/ggml-unchecked-shapes.md
    reason: The check for broadcasting divides by them.
