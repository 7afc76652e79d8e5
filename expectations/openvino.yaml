# OpenVINO's attention on the CPU, as seen with 2026.5.1 on x86-64.
version: 1
when: backend in ["openvino", "openvino-paged"] and version.openvino < "2026.6"
rules:
  - id: openvino-pages-behind-window
    when: backend == "openvino-paged" and freed_pages and unused == nan and kv_len > window_left + page_size
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/openvino-pages-behind-window.md
    reason: The values behind the window are multiplied by a weight of 0, so NaN in a page that was given back reaches the output.

  - id: openvino-unchecked-shapes
    when: backend == "openvino" and dtype != f32 and invalid in [v_longer, v_shorter, k_head_dim]
    expect: accepted_invalid
    sometimes: true
    issue: reports/findings/openvino-unchecked-shapes.md
    reason: Only the kernel for CPUs with 16-bit instructions lacks the check.
