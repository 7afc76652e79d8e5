# SageAttention, as seen with 1.0.6 on Hopper.
version: 1
when: backend == "sageattention" and version.sageattention < "2"
rules:
  - id: sage-counts-padding-keys
    when: causal == none and kv_len % 64 != 0
    expect: mismatch
    sometimes: true
    signature: "out:"
    max_error: 3000
    issue: reports/findings/sageattention-padding-keys.md
    reason: The last tile's missing keys are not masked, and count in the denominator with the mean score.
  - id: sage-reads-past-its-scales
    when: (causal != none or primed_by == causal) and (kv_len - 1) % 128 < 64
    expect: [nonfinite, nondeterministic]
    sometimes: true
    signature: NaN or infinite
    max_error: 2
    issue: reports/findings/sageattention-scale-past-the-end.md
    reason: The last head loads one scale too many, from whatever memory follows.
  - id: sage-values-in-float16
    when: v_exp >= 13 or v_exp <= -20
    expect: [nonfinite, mismatch]
    sometimes: true
    signature: [NaN or infinite, "out: all elements are zero"]
    max_error: 2
    issue: reports/findings/sageattention-range.md
    reason: v is cast to float16, and each tile is summed in it.
  - id: sage-infinity-is-a-scale
    when: special != none
    expect: nonfinite
    sometimes: true
    signature: NaN or infinite
    max_error: 500 # The padding keys spoil the finite rows.
    issue: reports/findings/sageattention-range.md
    reason: A non-finite element becomes the scale of its whole block.
