# SageAttention, as seen with 1.0.6 on Hopper.
version: 1
when: backend == "sageattention" and version.sageattention < "2"
rules:
  - id: sage-counts-padding-keys
    when: causal == none and kv_len % 64 != 0
    expect: mismatch
    sometimes: true
    signature: "out:"
    issue: reports/findings/sageattention-padding-keys.md
    reason: The last tile's missing keys are not masked, and count in the denominator with the mean score.
