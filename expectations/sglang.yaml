# SGLang's Triton kernels, as seen with 1.0.1 on Hopper.
version: 1
when: backend == "sglang-triton" and version.sglang < "1.1"
rules:
  - id: sglang-fp8-weights-vanish
    when: kv_quant == e4m3 and inputs in [leading_key, needle]
    expect: mismatch
    sometimes: true
    max_error: 30
    issue: reports/findings/sglang-fp8-weights.md
    reason: The weights are cast to e4m3 with no lift, so those under 1/1024 of the largest become 0.
  - id: sglang-fp8-query-saturates
    when: kv_quant == e4m3 and q_exp >= 8
    expect: mismatch
    max_error: 30
    issue: reports/findings/sglang-fp8-query.md
    reason: q is cast to e4m3 with no scale, and so ends at 448.
  - id: sglang-fp8-query-differs-by-key
    when: kv_quant == e4m3 and kernel == "extend" and inputs == high_scores
    expect: mismatch
    sometimes: true
    max_error: 60
    issue: reports/findings/sglang-fp8-query.md
    reason: q is cast to e4m3 for the cached keys only, so a term that all scores share no longer cancels.
  - id: sglang-decode-rounds-products
    when: kernel == "decode" and q_heads == kv_heads and kv_quant == none and (q_exp > 0 or custom_scale or inputs in [rising, leading_key])
    expect: mismatch
    sometimes: true
    max_error: 20
    issue: reports/findings/sglang-decode-products.md
    reason: Without grouped heads, each term of q·k is rounded to 16 bits before it is summed.
