# ONNX Runtime's Attention on the CPU, as seen with 1.24.2 and 1.32.0 on x86-64.
version: 1
when: backend == "onnxruntime-cpu" and version.onnxruntime < "1.33"
rules:
  - id: onnxruntime-expansion-precision
    when: kernel == "expansion" and dtype == f64
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 4e7
    issue: reports/findings/onnxruntime-expansion.md
    reason: The result has float32's accuracy.

  - id: onnxruntime-future-keys
    when: >-
      version.onnxruntime >= "1.25" and kernel == "attention" and causal != none
      and special_in == k and special in [inf, "-inf"] and special_at == first
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 1e17
    issue: reports/findings/onnxruntime-hidden-keys.md
    reason: The first query's only key scores -inf, if the signs of q and k differ there.

  - id: onnxruntime-lowest-mask
    when: version.onnxruntime >= "1.25" and kernel == "attention" and mask_fill == min and mask_pattern in [rows, all]
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 20
    issue: reports/findings/onnxruntime-lowest-mask.md
    reason: A row of the lowest finite value gives 0. That shows only where the mean of V is far from 0.
