# ExecuTorch's attention, as seen with 1.5.1 and 1.6.0 on x86-64, and with 1.6.0 on Hopper.
version: 1
when: backend matches "executorch-*" and version.executorch < "1.7"
rules:
  - id: executorch-cpu-masked-row
    when: >-
      backend == "executorch-cpu" and (mask_pattern in [rows, all] or mask_pattern == leading and causal != none
      or q_len > kv_len and (causal == bottom_right or window_left >= 0 or window_right >= 0))
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/executorch-cpu-nan.md
    reason: Some row has no visible key.

  - id: executorch-cpu-nan-vanishes
    when: backend == "executorch-cpu" and special == nan and special_in in [q, k]
    expect: nonfinite
    sometimes: true
    signature: finite although a non-finite input reaches them
    max_error: 2
    issue: reports/findings/executorch-cpu-nan-vanishes.md
    reason: A NaN score vanishes if it lies among the first 512 keys.

  - id: executorch-cpu-causal-scale
    when: >-
      backend == "executorch-cpu" and version.executorch < "1.6"
      and scale <= 0 and causal != none and mask == none and window_left == -1 and q_len > 1
    expect: nonfinite
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/executorch-cpu-nan.md
    reason: Hidden scores come out as NaN or +inf.

  - id: executorch-cpu-accepts-invalid
    when: backend == "executorch-cpu" and invalid in [k_batch, cache_overflow]
    expect: accepted_invalid
    issue: reports/findings/executorch-cpu-unchecked.md
    reason: The batch is not checked, and a failed check raises no error.

  - id: executorch-cpu-dies
    when: backend == "executorch-cpu" and (invalid in [uneven_groups, mask_size] or q_len == 0 or q_heads == 0)
    expect: crash
    signature: [SIGABRT, SIGFPE]
    issue: reports/findings/executorch-cpu-unchecked.md
    reason: A failed check aborts, and a size of 0 is divided by.

  - id: executorch-triton-zero-scale
    when: backend == "executorch-triton" and kernel != "aoti" and scale == 0 and kv_len > 1 and not head_dim in [1, 2, 4, 8]
    expect: mismatch
    signature: "out: "
    max_error: 1e4
    issue: reports/findings/executorch-triton-zero-scale.md
    reason: A scale of 0 means the default.

  - id: executorch-triton-causal-decode
    when: kernel == "sdpa_decode_splitk" and causal == top_left and mask == none and window_left == -1
    expect: mismatch
    signature: "out: "
    max_error: 1e5
    issue: reports/findings/executorch-triton-causal-decode.md
    reason: The kernel ignores is_causal.

  - id: executorch-triton-small-heads
    when: backend == "executorch-triton" and kernel != "aoti" and head_dim in [1, 2, 4, 8]
    expect: error
    signature: CompilationError
    issue: reports/findings/executorch-triton-small-heads.md
    reason: Triton's matrix product needs a head size of 16 or more.
