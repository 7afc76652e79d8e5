# The toolchain and libraries that tools/dev installs.
channels:
  - conda-forge
dependencies:
  - cxx-compiler=2.0
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  # The harness
  - yaml-cpp-static=0.8
  - nlohmann_json=3.12
  - cli11=2.7
  - fmt=12
  - libboost-headers=1.91
  - expat=2
  - libsqlite=3
  - libhwy=1.4
  - xxhash=0.8
  # Kernels under test
  - libtorch=2.14.1=cpu*
  - pytorch=2.14.1=cpu*
  - python=3.13
  - numpy=2
  # Tests and linters
  - gtest=1.18
  - pytest=9.1
  - jsonschema=4.26
  - clang=22
  - clang-tools=22
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
  - actionlint=1.7
