# LibTorch's CPU kernels, as seen with torch 2.14.1 and 2.16.0 on x86-64.
version: 1
when: platform == "cpu" and version.torch < "2.17"
rules:
  - id: cpu-flash-causal-scale
    when: >-
      backend in ["torch-cpu-flash", "torch-cpu-auto", "transformers-sdpa", "torch-inductor", "torch-aoti"]
      and scale <= 0 and causal == top_left and mask == none and kv_len > 1
    expect: [nonfinite, mismatch]
    sometimes: true
    signature: ["out: ", "out: all elements are zero"]
    max_error: 1e4
    issue: reports/findings/cpu-flash-causal-scale.md
    reason: Hidden scores come out as NaN or +inf. The auto lane passes where it falls back to math.

  - id: cpu-flash-finite-mask-backward
    when: >-
      backend in ["torch-cpu-flash", "torch-cpu-auto", "transformers-sdpa"] and backward and mask_pattern in [rows, all]
      and inputs == census and mask_fill in [min, "-1e9"] and dtype != f16
    expect: mismatch
    signature: ["dq: ", "dk: ", "dv: "]
    max_error: 2e5
    issue: reports/findings/cpu-flash-finite-mask-backward.md
    reason: Each weight of a wholly masked row counts as 1 in backward.

  - id: cpu-flash-long-backward
    when: >-
      backend in ["torch-cpu-flash", "torch-cpu-auto", "transformers-sdpa"] and backward and q_len >= 131072
      and grad_out == ones and (dtype == bf16 or dtype == f16 and kv_len > 1)
    expect: mismatch
    signature: ["dk: ", "dv: "]
    max_error: 25
    issue: reports/findings/cpu-flash-long-backward.md
    reason: dk and dv stop growing, far beyond what the stored_accumulators class allows.

  - id: cpu-flash-nan-vanishes
    when: >-
      backend in ["torch-cpu-flash", "torch-cpu-auto", "transformers-sdpa"] and special_in in [q, k, mask]
      and (special == nan and kv_len < 16 or special in [inf, "-inf"] and dtype in [f16, bf16]
      or special == nan and backend == "transformers-sdpa" and causal == top_left and q_len < 16)
    expect: nonfinite
    sometimes: true
    signature: finite although a non-finite input reaches them
    max_error: 2
    issue: reports/findings/cpu-flash-nan-vanishes.md
    reason: Whether a non-finite score vanishes depends on its sign, and on its place in the vector loop.

  - id: cpu-flash-overlapping-query
    when: >-
      backend in ["torch-cpu-flash", "torch-cpu-auto", "transformers-sdpa"]
      and (q_alias == unfold and q_len > 1 or q_alias == unfold_heads and q_heads > 1)
    expect: [mismatch, nonfinite]
    sometimes: true
    signature: "out: "
    max_error: 1e300
    issue: reports/findings/cpu-flash-overlapping-query.md
    reason: Part of the output is not written, for some orders of the strides, so it may hold anything.

  - id: cpu-flash-overlapping-rows-backward
    when: >-
      backend in ["torch-cpu-flash", "torch-cpu-auto", "transformers-sdpa"] and backward and dtype in [f16, bf16]
      and (q_alias in [unfold, unfold_half] or k_alias in [unfold, unfold_half])
    expect: error
    sometimes: true
    signature: could not construct a memory descriptor
    issue: reports/findings/cpu-flash-overlapping-rows-backward.md
    reason: It fails only on CPUs whose products in that type go to oneDNN.

  - id: cpu-flash-mask-type
    when: >-
      backend in ["torch-cpu-flash", "torch-cpu-auto", "transformers-sdpa"]
      and dtype == f64 and mask_dtype == f32 and kv_len >= 16
    expect: mismatch
    signature: "out: "
    max_error: 1e16
    issue: reports/findings/cpu-flash-mask-type.md
    reason: A float32 mask gives wrong scores in float64.

  - id: cpu-flash-mask-type-short
    when: >-
      backend in ["torch-cpu-flash", "torch-cpu-auto", "transformers-sdpa"]
      and dtype == f64 and mask_dtype == f32 and kv_len >= 8 and kv_len < 16
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 1e16
    issue: reports/findings/cpu-flash-mask-type.md
    reason: So few keys fill a vector with AVX2, but not with AVX-512.

  - id: cpu-flash-value-length
    when: backend in ["torch-cpu-flash", "torch-cpu-auto"] and invalid in [v_longer, v_shorter]
    expect: accepted_invalid
    issue: https://github.com/pytorch/pytorch/pull/193728
    reason: The lengths of k and v are not compared.

  - id: cpu-zero-key-heads
    when: backend in ["torch-cpu-math", "torch-cpu-auto"] and invalid == zero_k_heads
    expect: crash
    signature: SIGFPE
    issue: https://github.com/pytorch/pytorch/pull/191325
    reason: GQA divides by the number of key heads.

  - id: cpu-rank-1-mask
    when: backend in ["torch-cpu-flash", "torch-cpu-auto"] and mask_shape in [k, "1"] and not mask_expanded
    expect: error
    sometimes: true
    signature: Dimension out of range
    issue: reports/findings/rank-1-mask.md
    reason: The dispatcher indexes the mask's second-last dimension, unless an earlier check has declined the call.
