# jax.nn.dot_product_attention, as seen with 0.12.2 on x86-64, and with 0.11.2 and cuDNN 9.19 on Hopper.
version: 1
when: backend matches "jax*" and version.jax < "0.13"
rules:
  - id: jax-nan-in-padding
    when: backend == "jax" and batch > 1 and unused == nan
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/jax-nan-in-padding.md
    reason: The values after a sequence's last key get a weight of 0, but are still multiplied.

  - id: jax-head-size-1
    when: backend == "jax" and platform == "cpu" and head_dim == 1 and dtype in [f16, bf16]
    expect: crash
    sometimes: true
    signature: SIGABRT
    issue: reports/findings/jax-head-size-1.md
    reason: XLA's compiler aborts.

  - id: jax-gpu-f16-decode
    when: backend == "jax" and platform == "cuda" and version.jax < "0.12" and dtype == f16 and q_len == 1
    expect: error
    sometimes: true
    signature: Unsupported dot precision algorithm
    issue: reports/findings/jax-gpu-f16-decode.md
    reason: XLA has no float16 product with a float32 sum for a single row.

  - id: jax-cudnn-nonpositive-scale
    when: backend == "jax-cudnn" and scale <= 0
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2e7 # The NaN spoils the finite gradients.
    issue: reports/findings/cuda-nonpositive-scale.md
    reason: cuDNN gives NaN wherever a tile has hidden or padding keys.

  - id: jax-cudnn-nan-in-padding
    when: backend == "jax-cudnn" and unused == nan
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/cudnn-frontend-unused-values.md
    reason: The values after a sequence's last key get a weight of 0, but are still multiplied.

  - id: jax-cudnn-lowest-bias
    when: backend == "jax-cudnn" and mask_fill == min and mask_pattern in [rows, all] and dtype == bf16
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 30
    issue: reports/findings/jax-cudnn-lowest-bias.md
    reason: The row comes out as 0, or counts the keys that pad a tile.

  - id: jax-cudnn-wide-bias-gradient
    when: backend == "jax-cudnn" and mask_grad and mask_dtype != dtype
    expect: [mismatch, nonfinite]
    sometimes: true
    signature: "dmask: "
    max_error: 1e4
    issue: reports/findings/jax-cudnn-wide-bias-gradient.md
    reason: The gradient of a float32 bias is wrong.
