channels:
  - conda-forge
dependencies:
  - hip-runtime-amd=6.3
