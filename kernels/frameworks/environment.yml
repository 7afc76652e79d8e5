channels:
  - conda-forge
dependencies:
  - pytorch=2.14.1=cpu*
  - python=3.13
  - numpy=2
  - pip
