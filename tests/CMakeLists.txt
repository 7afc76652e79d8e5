include(GoogleTest)
add_custom_target(attest_tests)

attest_module(support USES run LIBRARIES GTest::gtest)
target_link_libraries(attest_support PUBLIC GTest::gtest)
set_target_properties(attest_support PROPERTIES EXCLUDE_FROM_ALL ON)
target_compile_definitions(attest_support PRIVATE ATTEST_SOURCE="${PROJECT_SOURCE_DIR}" ATTEST_BUILD="${PROJECT_BINARY_DIR}")

attest_module(fuzz USES cli)
set_target_properties(attest_fuzz PROPERTIES EXCLUDE_FROM_ALL ON)
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/main.cpp)
target_link_libraries(fuzzer PRIVATE attest_fuzz -fsanitize=fuzzer)

# `unit` calls the library; `e2e` runs the program on real kernels.
foreach(kind unit e2e)
  file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
  add_executable(${kind}_tests EXCLUDE_FROM_ALL ${sources})
  target_compile_options(${kind}_tests PRIVATE -O0)
  target_link_libraries(${kind}_tests PRIVATE attest_support attest_fuzz nlohmann_json::nlohmann_json GTest::gtest_main)
  add_dependencies(attest_tests ${kind}_tests)
  gtest_discover_tests(${kind}_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${kind} TIMEOUT 900)
endforeach()

if(TARGET attest_libtorch)
  add_executable(libtorch_tests EXCLUDE_FROM_ALL libtorch/numerics_test.cpp ${PROJECT_SOURCE_DIR}/kernels/torch/numerics.cpp)
  target_link_libraries(libtorch_tests PRIVATE attest_libtorch GTest::gtest_main)
  add_dependencies(attest_tests libtorch_tests)
  gtest_discover_tests(libtorch_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS libtorch)
endif()

add_executable(polluted_suite EXCLUDE_FROM_ALL suites/polluted_test.cpp)
target_link_libraries(polluted_suite PRIVATE GTest::gtest_main)
add_dependencies(e2e_tests polluted_suite)

add_executable(simulated_gpu EXCLUDE_FROM_ALL simulated_gpu/runtime.cpp)
target_link_libraries(simulated_gpu PRIVATE attest_tiled)
add_dependencies(e2e_tests simulated_gpu)

# conda-forge has HIP but no LibTorch for it, so the worker's ROCm code is built with the CPU's.
if(TARGET attest-torch AND TARGET attest-hip)
  file(GLOB torch_worker ${PROJECT_SOURCE_DIR}/kernels/torch/*.cpp)
  add_executable(torch_with_hip EXCLUDE_FROM_ALL ${torch_worker})
  target_compile_definitions(torch_with_hip PRIVATE ATTEST_TORCH_ROCM __HIP_PLATFORM_AMD__)
  target_include_directories(torch_with_hip SYSTEM PRIVATE ${HIP_HEADERS})
  target_link_libraries(torch_with_hip PRIVATE attest_libtorch ${HIP_RUNTIME} ${CMAKE_DL_LIBS})
  add_dependencies(e2e_tests torch_with_hip)
endif()

# The tests build these out of tree; here they are listed for the linter.
set(package ${PROJECT_SOURCE_DIR}/kernels/sdk/package)
file(GLOB example_sources ${PROJECT_SOURCE_DIR}/examples/native_kernel/*.cpp)
add_library(package_sources OBJECT EXCLUDE_FROM_ALL ${example_sources} ${package}/gtest/suite.cpp)
target_include_directories(package_sources PRIVATE ${package})
target_compile_definitions(package_sources PRIVATE ATTEST_PROGRAM="attest")
target_link_libraries(package_sources PRIVATE attest::sdk attest_system GTest::gtest)

add_executable(attest_bench EXCLUDE_FROM_ALL bench/main.cpp bench/history.cpp)
target_link_libraries(attest_bench PRIVATE attest_support attest_history)

# As portable as attest, so that it can be carried to a GPU machine.
add_executable(attest_speed EXCLUDE_FROM_ALL bench/speed/main.cpp bench/speed/measure.cpp bench/speed/products.cpp)
target_link_libraries(attest_speed PRIVATE attest_render attest_oracle nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
attest_link_runtime_statically(attest_speed)
