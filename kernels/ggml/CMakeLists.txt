# Only the CPU backend: ggml's CMake package would ask for the toolkits of all that it was built with.
find_path(GGML_HEADERS ggml-cpu.h HINTS ${ATTEST_DEPS}/include)
find_library(GGML_BASE ggml-base HINTS ${ATTEST_DEPS}/lib)
find_library(GGML_CPU ggml-cpu HINTS ${ATTEST_DEPS}/lib)
if(NOT GGML_HEADERS OR NOT GGML_BASE OR NOT GGML_CPU)
  message(STATUS "No ggml: the ggml-cpu lane is not built")
  return()
endif()

attest_program(attest-ggml libexec/attest main.cpp attention.cpp graph.cpp)
target_include_directories(attest-ggml SYSTEM PRIVATE ${GGML_HEADERS})
target_link_libraries(attest-ggml PRIVATE attest::sdk ${GGML_CPU} ${GGML_BASE})
