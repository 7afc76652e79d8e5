# ggml_flash_attn_ext on the CPU, as seen with llama.cpp b9222 on x86-64.
version: 1
when: backend == "ggml-cpu"
rules:
  - id: ggml-softcap-padding
    when: softcap > 0 and mask == none and causal == none and window_left == -1 and window_right == -1 and q_len >= 64 and kv_len % 64 != 0
    expect: mismatch
    sometimes: true
    issue: https://github.com/ggml-org/llama.cpp/pull/29034
    reason: The softcap brings a tile's padding keys back. Under a large softcap their weight is too small to see.

  - id: ggml-f16-accumulator
    when: (dtype == f16 or primed_by == dtype) and (q_len < 64 or v_head_dim % 16 != 0 or steps != "") and kv_len < 1024
    expect: mismatch
    sometimes: true
    max_error: 10
    issue: reports/findings/ggml-f16-accumulator.md
    reason: The output is summed in float16.

  - id: ggml-f16-accumulator-long
    when: dtype == f16 and (q_len < 64 or v_head_dim % 16 != 0 or steps != "") and kv_len >= 1024
    expect: [mismatch, nonfinite]
    sometimes: true
    issue: reports/findings/ggml-f16-accumulator.md
    reason: A long sum in float16 stops growing, or overflows.

  - id: ggml-nonfinite-scores
    when: special_in in [q, k, mask] and special != none
    expect: [nonfinite, mismatch]
    sometimes: true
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
