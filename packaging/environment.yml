# What the wheel and the archive are built with. The old sysroot lets them run on glibc 2.28, as torch's wheels do.
channels:
  - conda-forge
dependencies:
  - gxx=15
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - yaml-cpp-static=0.8
  - nlohmann_json=3.12
  - cli11=2.7
  - fmt=12
  - libboost-headers=1.91
  - expat=2
  - libsqlite=3.50.2=h0c1763c* # A build without ICU, since the packages carry the library.
  - libhwy=1.4
  - xxhash=0.8
