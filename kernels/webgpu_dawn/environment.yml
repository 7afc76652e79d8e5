channels:
  - conda-forge
dependencies:
  - nodejs=24
  - mesa-lavapipe=26.2
  - libvulkan-loader=1.4
