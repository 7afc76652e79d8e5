# PyTorch's CUDA kernels, as seen with torch 2.11 and cuDNN 9.19 on Hopper.
# A rule names its forced lanes by `backend`, and reaches the auto lane by the `kernel` that ran.
# On a busy GPU, a misaligned access in cuDNN's forward pass shows only in backward, as a failed mha_graph.execute.
version: 1
when: platform == "cuda" and arch == "sm90" and backend matches "torch-*" and version.torch < "2.12"
rules:
  - id: cuda-nonpositive-scale
    when: (backend in ["torch-cuda-flash", "torch-cuda-cudnn", "torch-varlen"] or kernel in ["flash", "cudnn"]) and scale <= 0
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2e7
    issue: reports/findings/cuda-nonpositive-scale.md
    reason: NaN wherever a tile has hidden or padding keys.

  - id: cuda-odd-offset
    when: >-
      (backend == "torch-cuda-efficient" or kernel == "efficient" or (backend == "torch-cuda-flash" or kernel == "flash") and head_dim % 8 == 0)
      and (q_layout == offset or k_layout == offset or v_layout == offset)
    expect: error
    signature: aligned
    issue: https://github.com/pytorch/pytorch/issues/183484
    reason: The kernels load 16 bytes at a time, and nothing checks the address. For flash, other head sizes are copied.

  - id: cuda-odd-gradient-offset
    when: >-
      (backend in ["torch-cuda-flash", "torch-cuda-efficient"] or kernel in ["flash", "efficient"])
      and grad_layout == offset and (q_len == 1 or q_heads == 1)
    expect: error
    sometimes: true
    signature: aligned
    issue: https://github.com/pytorch/pytorch/issues/183484
    reason: The same for the gradient, where its strides need no copy.

  - id: cudnn-odd-offset
    when: >-
      (backend == "torch-cuda-cudnn" or kernel == "cudnn")
      and (q_layout == offset or k_layout == offset or v_layout == offset)
    expect: [nonfinite, error]
    signature: [NaN or infinite, misaligned address, mha_graph.execute]
    max_error: 1e6
    issue: reports/findings/cuda-unaligned-strides.md
    reason: cuDNN reads from the wrong address, mostly without an error.

  - id: cuda-unaligned-strides
    when: >-
      (backend in ["torch-cuda-efficient", "torch-cuda-cudnn"] or kernel in ["efficient", "cudnn"])
      and (q_layout == padded_odd or k_layout == padded_odd or v_layout == padded_odd
      or q_alias == unfold and q_len > 1 or (k_alias == unfold or v_alias == unfold) and kv_len > 1
      or q_alias == unfold_heads and q_heads > 1 or (k_alias == unfold_heads or v_alias == unfold_heads) and kv_heads > 1)
    expect: [error, mismatch, nonfinite]
    signature: [aligned, The stride for the last dimension, no kernel found to launch, mha_graph.execute, "out: "]
    max_error: 1e5
    issue: reports/findings/cuda-unaligned-strides.md
    reason: A stride is no multiple of 16 bytes.

  - id: cuda-unaligned-unused-stride
    when: >-
      (backend in ["torch-cuda-efficient", "torch-cuda-cudnn"] or kernel in ["efficient", "cudnn"])
      and (q_alias == unfold and q_len == 1 or q_alias == unfold_heads and q_heads == 1
      or backend == "torch-cuda-auto" and q_layout == transposed and q_len == 1
      or (k_alias == unfold or v_alias == unfold or k_layout == transposed or v_layout == transposed) and kv_len == 1
      or (k_alias == unfold_heads or v_alias == unfold_heads) and kv_heads == 1)
    expect: [error, mismatch, nonfinite]
    sometimes: true
    signature: [aligned, The stride for the last dimension, no kernel found to launch, mha_graph.execute, "out: "]
    max_error: 1e5
    issue: reports/findings/cuda-unaligned-strides.md
    reason: The odd stride is that of a dimension of size 1, which only some checks look at.

  - id: flash-unaligned-strides
    when: >-
      (backend == "torch-cuda-flash" or kernel == "flash") and head_dim % 8 == 0
      and (q_layout == padded_odd or k_layout == padded_odd or v_layout == padded_odd
      or q_alias == unfold and q_len > 1 or (k_alias == unfold or v_alias == unfold) and kv_len > 1
      or q_alias == unfold_heads and q_heads > 1 or (k_alias == unfold_heads or v_alias == unfold_heads) and kv_heads > 1)
    expect: error
    signature: misaligned address
    issue: reports/findings/cuda-unaligned-strides.md
    reason: A stride is no multiple of 16 bytes. Other head sizes are copied.

  - id: cuda-unaligned-half-rows
    when: >-
      (backend in ["torch-cuda-flash", "torch-cuda-efficient", "torch-cuda-cudnn"] or kernel in ["flash", "efficient", "cudnn"])
      and (q_alias == unfold_half or k_alias == unfold_half or v_alias == unfold_half)
      and (head_dim % 16 != 0 or v_head_dim % 16 != 0)
    expect: [error, mismatch, nonfinite]
    sometimes: true
    signature: [aligned, The stride for the last dimension, no kernel found to launch, mha_graph.execute, "out: "]
    max_error: 1e5
    issue: reports/findings/cuda-unaligned-strides.md
    reason: Rows that overlap by half lie no multiple of 16 bytes apart.

  - id: cuda-unaligned-mask
    when: >-
      (backend in ["torch-cuda-efficient", "torch-cuda-cudnn"] or kernel in ["efficient", "cudnn"])
      and mask == float and (mask_layout == offset or mask_layout in [sliced, packed]
      and mask_shape in [111k, 11k, 1k, k, "1111", "111", "11", "1"])
    expect: error
    sometimes: true
    signature: [aligned, mha_graph.execute]
    issue: reports/findings/cuda-unaligned-strides.md
    reason: The mask is at an odd offset, and is copied only if its strides need padding.

  - id: cudnn-unaligned-mask-row
    when: >-
      (backend == "torch-cuda-cudnn" or kernel == "cudnn") and mask == float and mask_layout in [sliced, packed]
      and (q_len == 1 or q_heads == 1 and mask_shape in [1h1k, h1k])
    expect: error
    sometimes: true
    signature: [misaligned address, mha_graph.execute]
    issue: reports/findings/cuda-unaligned-strides.md
    reason: The same for other masks that have a single row.

  - id: cudnn-grad-out-strides
    when: >-
      (backend == "torch-cuda-cudnn" or kernel == "cudnn")
      and backward and (grad_layout != contiguous or grad_alias != none or out_layout != contiguous)
    expect: [mismatch, nonfinite, error]
    sometimes: true
    signature: ["dq: ", "dk: ", "dv: ", misaligned address, mha_graph.execute]
    max_error: 1e300
    issue: reports/findings/cudnn-grad-out-strides.md
    reason: A worker keeps the first strides that it sees for a shape, and so reads memory that may hold anything. The out_layout cases share those shapes.

  - id: cudnn-masked-row
    when: >-
      (backend == "torch-cuda-cudnn" or kernel == "cudnn") and mask != float
      and (mask_pattern in [rows, all] or mask_pattern == leading and causal != none
      or mask == bool and window_left == 0
      or q_len > kv_len and (causal == bottom_right or window_left >= 0 or window_right >= 0))
    expect: mismatch
    sometimes: true
    signature: "out: "
    max_error: 1e18
    issue: reports/findings/cudnn-masked-row.md
    reason: These are the ways in which a case can have a row that a bool mask hides wholly.

  - id: cudnn-masked-row-gradients
    when: >-
      (backend == "torch-cuda-cudnn" or kernel == "cudnn") and mask != float and backward and (kv_len == 64 or scale == 0)
      and (mask == bool and window_left == 0 or q_len > kv_len and (causal == bottom_right or window_left >= 0))
    expect: nonfinite
    sometimes: true
    signature: "dq: "
    max_error: 1e38
    issue: reports/findings/cudnn-masked-row.md
    reason: With exactly 64 keys, or a scale of 0, such a row's gradients are NaN.

  - id: cudnn-masked-decode-backward
    when: >-
      (backend == "torch-cuda-cudnn" or kernel == "cudnn") and backward and q_len == 1 and mask == float
      and (mask_pattern in [rows, all] or mask_pattern == leading and causal == top_left)
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/cudnn-masked-decode-backward.md
    reason: The only query sees no key. Most cases with 65 keys and heads of 32 pass.

  - id: cudnn-mask-type
    when: (backend == "torch-cuda-cudnn" or kernel == "cudnn") and mask_dtype != dtype
    expect: [nonfinite, mismatch]
    signature: "out: "
    max_error: 3e4
    issue: https://github.com/pytorch/pytorch/pull/191612
    reason: A float32 mask is read as the query's type.

  - id: cudnn-dropout-correlation
    when: (backend == "torch-cuda-cudnn" or kernel == "cudnn") and dropout > 0 and q_len > 2 and window_left != 0
    expect: mismatch
    signature: "dropout: rows 2 apart do not have independent masks"
    max_error: 2
    issue: reports/findings/cudnn-dropout-correlation.md
    reason: Rows two apart have correlated masks.

  - id: cudnn-dropout-correlation-of-single-keys
    when: (backend == "torch-cuda-cudnn" or kernel == "cudnn") and dropout > 0 and q_len > 2 and window_left == 0
    expect: mismatch
    sometimes: true
    signature: "dropout: rows 2 apart do not have independent masks"
    max_error: 2
    issue: reports/findings/cudnn-dropout-correlation.md
    reason: The same, where rows may share too few keys to show it.

  - id: cudnn-rank-1-mask
    when: backend == "torch-cuda-cudnn" and mask_shape in [k, "1"] and not mask_expanded
    expect: error
    signature: Dimension out of range
    issue: reports/findings/rank-1-mask.md
    reason: The dispatcher indexes the mask's second-last dimension.

  - id: auto-rank-1-mask
    when: backend == "torch-cuda-auto" and mask_shape in [k, "1"] and not mask_expanded
    expect: error
    sometimes: true
    signature: Dimension out of range
    issue: reports/findings/rank-1-mask.md
    reason: The dispatcher fails before it has chosen a kernel, where it gets as far as cuDNN's check of the mask.

  - id: cuda-mask-broadcast-over-keys
    when: >-
      (backend in ["torch-cuda-efficient", "torch-cuda-cudnn"] or kernel in ["efficient", "cudnn"])
      and mask_shape in [bhq1, b1q1, 1hq1, 11q1, bh11, b111, 1h11, "1111", hq1, 1q1, h11, "111", q1, "11", "1"]
    expect: [error, nonfinite]
    sometimes: true
    signature: [last dimension must be contiguous, misaligned address, mha_graph.execute, NaN or infinite]
    max_error: 2
    issue: reports/findings/cuda-mask-broadcast-over-keys.md
    reason: It passes where torch happens to copy the mask.

  - id: cudnn-bool-mask-broadcast-over-keys
    when: >-
      (backend == "torch-cuda-cudnn" or kernel == "cudnn") and mask == bool
      and mask_shape in [bhq1, b1q1, 1hq1, 11q1, bh11, b111, 1h11, "1111", hq1, 1q1, h11, "111", q1, "11", "1"]
    expect: mismatch
    sometimes: true
    signature: ["out: ", "dq: ", "dk: "]
    max_error: 1e5
    issue: reports/findings/cuda-mask-broadcast-over-keys.md
    reason: cuDNN reads on past the mask's one column, so the result depends on what lies there.

  - id: efficient-mask-type
    when: (backend == "torch-cuda-efficient" or kernel == "efficient") and mask_dtype != dtype
    expect: error
    signature: invalid dtype for bias
    issue: reports/findings/efficient-mask-errors.md
    reason: The dispatcher accepts a float32 mask that the kernel rejects.

  - id: efficient-mask-gradient-alone
    when: (backend == "torch-cuda-efficient" or kernel == "efficient") and grads == none and mask_dtype == dtype
    expect: error
    signature: LSE is not correctly aligned
    issue: reports/findings/efficient-mask-errors.md
    reason: No log-sum-exp is kept unless q, k or v needs a gradient.

  - id: cuda-lowest-mask
    when: >-
      (backend in ["torch-cuda-efficient", "torch-cuda-cudnn"] or kernel in ["efficient", "cudnn"])
      and mask_fill == min and mask_pattern in [rows, all]
      and inputs == census and dtype != f16
    expect: mismatch
    sometimes: true
    signature: ["out: ", "out: all elements are zero"]
    max_error: 200
    issue: reports/findings/cuda-lowest-mask.md
    reason: The row comes out as 0, which shows unless the mean of V is close to 0 too.

  - id: cuda-finite-mask-backward
    when: >-
      (backend in ["torch-cuda-efficient", "torch-cuda-cudnn"] or kernel in ["efficient", "cudnn"])
      and backward and mask_pattern in [rows, all]
      and inputs == census and mask_fill == "-1e9" and dtype != f16
    expect: mismatch
    signature: "dq: "
    max_error: 2e5
    issue: reports/findings/cuda-finite-mask-backward.md
    reason: Each weight of a wholly masked row counts as 1 in backward.

  - id: cuda-zero-key-heads
    when: backend in ["torch-cuda-math", "torch-cuda-cudnn", "torch-cuda-auto"] and invalid == zero_k_heads
    expect: crash
    signature: SIGFPE
    issue: https://github.com/pytorch/pytorch/pull/191325
    reason: GQA divides by the number of key heads.

  - id: flash-zero-sizes
    when: (backend in ["torch-cuda-flash", "torch-varlen"] or kernel == "flash") and (q_heads == 0 or head_dim == 0 and backward)
    expect: [crash, error]
    signature: [SIGFPE, an illegal memory access]
    issue: reports/findings/cuda-zero-sizes.md
    reason: A size of 0 is divided by, or launched with.

  - id: efficient-zero-heads
    when: (backend == "torch-cuda-efficient" or kernel == "efficient") and q_heads == 0 and backward
    expect: error
    signature: INTERNAL ASSERT FAILED
    issue: reports/findings/cuda-zero-sizes.md
    reason: A stride check in backward fails.

  - id: cudnn-zero-sizes
    when: (backend == "torch-cuda-cudnn" or kernel == "cudnn") and batch * q_heads * head_dim * v_head_dim == 0
    expect: mismatch
    signature:
      - "out: wrong shape or type: expected f16[N,N,N,N], got nothing"
      - "out: wrong shape or type: expected bf16[N,N,N,N], got nothing"
      - "dk: wrong shape or type: expected f16[N,N,N,N], got nothing"
      - "dk: wrong shape or type: expected bf16[N,N,N,N], got nothing"
    max_error: 2
    issue: reports/findings/cuda-zero-sizes.md
    reason: The result is an undefined tensor.

  - id: cuda-65536-heads
    when: >-
      (backend in ["torch-cuda-flash", "torch-cuda-efficient"] or kernel in ["flash", "efficient"])
      and q_heads > 65535
    expect: error
    signature: invalid argument
    issue: https://github.com/pytorch/pytorch/issues/142228
    reason: The heads are a grid dimension.

  - id: cuda-grid-limits
    when: >-
      (backend == "torch-cuda-flash" or kernel == "flash") and batch > 65535
      or (backend == "torch-cuda-cudnn" or kernel == "cudnn") and backward and (batch > 65535 or q_heads > 65535)
    expect: error
    signature: [invalid argument, mha_graph.execute]
    issue: reports/findings/cuda-grid-limits.md
    reason: The batch is a grid dimension.

  - id: efficient-mask-past-32-bits
    when: >-
      (backend == "torch-cuda-efficient" or kernel == "efficient")
      and mask != none and q_len * kv_len > 4294967296
    expect: mismatch
    signature: "out: "
    max_error: 600
    issue: https://github.com/pytorch/pytorch/issues/187227
    reason: The offset into the mask wraps.

  - id: varlen-wide-window
    when: >-
      backend == "torch-varlen" and q_len > kv_len + 1
      and (window_right > kv_len or window_right < 0 and window_left >= 0 and window_left < kv_len and causal == none)
    expect: [mismatch, nonfinite] # A row that is left without a key has an infinite lse.
    signature: ["out: ", "lse: "]
    max_error: 1e39 # Rows that see no key should be 0.
    issue: reports/findings/varlen-wide-window.md
    reason: A right window, even one with no limit, is cut to the number of keys.

  - id: varlen-empty-sequences
    when: backend == "torch-varlen" and (q_len == 0 or kv_len == 0)
    expect: error
    sometimes: true
    signature: invalid argument
    issue: reports/findings/varlen-empty-sequences.md
    reason: A kernel is launched on an empty grid.

  - id: flex-float64
    when: backend == "torch-flex" and dtype == f64
    expect: error
    signature: CompilationError
    issue: reports/findings/flex-float64.md
    reason: The call is accepted, and the generated kernel does not compile.
