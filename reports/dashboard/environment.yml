channels:
  - conda-forge
dependencies:
  - nodejs=24
