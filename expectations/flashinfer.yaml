# FlashInfer, as seen with 0.7.8.post1 on Hopper.
version: 1
when: backend == "flashinfer" and version.flashinfer < "0.8"
rules:
  - id: flashinfer-more-queries-than-keys
    when: kernel == "prefill" and causal == bottom_right and (q_len > kv_len or excess_queries) and kv_len >= 64
    expect: mismatch
    sometimes: true
    signature: "out: N of N elements are beyond the bound"
    max_error: 1e+39 # Rows that see no key should be 0.
    issue: reports/findings/flashinfer-more-queries-than-keys.md
    reason: An unsigned difference wraps, and the first tile of queries loses its causal mask.
