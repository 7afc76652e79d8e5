# An example: attest has not run on this arch. It restates https://github.com/pytorch/executorch/pull/23383 as a rule.
version: 1
when: platform == "rocm" and arch == "gfx950"
rules:
  - id: fallback-export-fails
    when: mask == float or dropout > 0
    expect: error
    sometimes: true
    issue: https://github.com/pytorch/executorch/pull/23383
    reason: Calls that the Triton kernel declines go to AOTInductor, whose process-wide cache is keyed by kernel name.
