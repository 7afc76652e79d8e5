# The oldest torch that python: lanes support, for `tools/dev test --full`.
channels:
  - conda-forge
dependencies:
  - pytorch=2.3.1=cpu*
  - numpy=1
