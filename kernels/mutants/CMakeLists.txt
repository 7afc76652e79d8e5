if(NOT ATTEST_HARNESS)
  return()
endif()

attest_program(attest-mutants libexec/attest main.cpp catalog.cpp operands.cpp head.cpp forward.cpp backward.cpp
               serving.cpp serving_catalog.cpp serving_codes.cpp serving_misreading.cpp)
target_link_libraries(attest-mutants PRIVATE attest::sdk nlohmann_json::nlohmann_json)
target_compile_options(attest-mutants PRIVATE -O3 -fno-math-errno)
attest_link_runtime_statically(attest-mutants)
