# The tuned DGEMM that the oracle's products are compared with.
channels:
  - conda-forge
dependencies:
  - libopenblas=0.3
