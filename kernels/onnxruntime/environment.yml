channels:
  - conda-forge
dependencies:
  - onnxruntime-cpp=1.24.*=*cpu
