# cuDNN 9.19 through its frontend 1.35.1, as seen on Hopper.
version: 1
when: backend == "cudnn-frontend" and version.cudnn_frontend < "1.36"
rules:
  - id: cudnn-nan-in-the-last-page
    when: kernel == "backend" and unused == nan and page_size > 1 and causal != none and not sinks
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/cudnn-frontend-unused-values.md
    reason: The values after a sequence's last key get a weight of 0, but are still multiplied.
  - id: cudnn-pages-behind-the-window
    when: kernel == "backend" and unused == nan and freed_pages
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/cudnn-frontend-unused-values.md
    reason: The tile in which the window begins is loaded whole, with the pages that lie before the window.
  - id: cudnn-lse-of-grouped-decodes
    when: kernel == "backend" and lse and q_len == 1 and q_heads > kv_heads
    expect: nonfinite
    signature: "lse: "
    max_error: 2
    issue: https://github.com/NVIDIA/cudnn-frontend/issues/1083
    reason: Only the first head of each group gets its log-sum-exp.
  - id: cudnn-sequence-without-keys
    when: kernel == "backend" and excess_queries and version.cudnn < "9.25"
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: https://github.com/NVIDIA/cudnn-frontend/issues/943
    reason: Before 9.25, the queries of a sequence that has no key get NaN.
