version: 1
facts: [caps.tiles]
when: platform == "other"
rules:
  - id: known
    when: seed == 18
    expect: [mismatch, nonfinite]
    sometimes: true
    signature: beyond the bound
    max_error: 1e9
    issue: generated/data#1
    reason: A seeded fault.
    expires: 2099-01-01
  - {id: skipped, when: seed == 7, expect: skip, issue: generated/data#2}
require:
  - {id: doubles, lanes: arch == "seeded", when: dtype == f64, at_least: 2, reason: An example.}
