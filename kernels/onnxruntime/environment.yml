channels:
  - conda-forge
dependencies:
  - onnxruntime-cpp=1.24.*=*cpu # For its headers.
  - python=3.13
  - pip
