# OpenVINO's PagedAttention on the CPU, as seen with 2026.5.1 on x86-64.
version: 1
when: backend == "openvino-paged" and version.openvino < "2026.6"
rules:
  - id: openvino-pages-behind-window
    when: freed_pages and unused == nan and kv_len > window_left + page_size
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/openvino-pages-behind-window.md
    reason: The values behind the window are multiplied by a weight of 0, so NaN in a page that was given back reaches the output.
