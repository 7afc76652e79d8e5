# Hugging Face Transformers, as seen with 5.17.0 on Hopper.
version: 1
when: backend == "transformers-flex" and version.transformers < "5.28"
rules:
  - id: transformers-flex-sinks
    when: sinks and dtype in [f16, bf16]
    expect: mismatch
    sometimes: true
    max_error: 3
    issue: reports/findings/transformers-flex-sinks.md
    reason: The factor for the sinks comes from a log-sum-exp that was rounded to 16 bits.
