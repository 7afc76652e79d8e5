# vLLM's kernels, as seen with 0.36.0 on Hopper.
version: 1
when: backend matches "vllm-*" and version.vllm < "0.37"
rules:
  - id: fa3-nan-in-unused-values
    when: >-
      backend == "vllm-flash-attn" and unused == nan
      and (q_len > 1 and page_size > 0 and page_size % 128 == 0 or page_size == 0 and spare_rows > 0)
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: https://github.com/Dao-AILab/flash-attention/issues/2374
    reason: Whole tiles of V are loaded, and the rows past the last key get a weight of 0. Paged decodes are right.
  - id: triton-reads-past-the-table
    when: backend == "vllm-triton" and guard_pages == after and page_size == 16 and (kv_len - 1) % 32 < 16
    expect: [error, crash]
    sometimes: true
    signature: unreadable memory right after each tensor
    issue: https://github.com/vllm-project/vllm/pull/56862
    reason: The table's entries for a whole tile of keys are loaded with no mask, which can pass the end of its last row.
  - id: triton-token-scales-underflow
    when: backend == "vllm-triton" and descale == token and dtype == f16 and inputs in [needle, leading_key]
    expect: mismatch
    sometimes: true
    max_error: 10
    issue: reports/findings/vllm-token-scales-underflow.md
    reason: A weight times its value's scale is rounded to float16, where small ones are subnormal.
  - id: triton-token-scales-behind-the-window
    when: backend == "vllm-triton" and descale == token and freed_pages and unused == nan
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/vllm-token-scales-behind-window.md
    reason: The values of freed pages are set to 0, but their scales are not.
