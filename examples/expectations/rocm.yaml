# An example: attest has not run on ROCm. https://github.com/ROCm/pytorch/pull/2100 skipped tests on gfx1101, where the
# cause was that flash attention is unavailable. The cases and the version below are made up; the form is the point.
version: 1
when: platform == "rocm"
rules:
  - id: math-fallback
    when: not caps.flash and dtype == bf16 and backward and version.torch < "2.15"
    expect: mismatch
    issue: https://github.com/ROCm/pytorch/pull/2100
    reason: Without flash attention the math kernel runs.
