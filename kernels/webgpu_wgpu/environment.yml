channels:
  - conda-forge
dependencies:
  - wgpu-native=27
  - webgpu-headers
  - mesa-lavapipe=26.2
  - libvulkan-loader=1.4
