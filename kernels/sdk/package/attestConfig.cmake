# find_package(attest) gives:
#   attest::sdk      the worker's side of the protocol, <attest/sdk.h>
#   attest::gtest    attest's cases as GoogleTest tests, <attest/gtest.h>; link GoogleTest beside it
#   attest::program  the attest program
# The SDK is compiled with your project, so it suits any C++20 compiler and standard library.
if(TARGET attest::sdk)
  return()
endif()
include(CMakeFindDependencyMacro)
find_dependency(Threads)

get_filename_component(_attest_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(_attest_sdk "${_attest_root}/share/attest/sdk")

add_executable(attest::program IMPORTED GLOBAL)
set_target_properties(attest::program PROPERTIES IMPORTED_LOCATION "${_attest_root}/bin/attest")

file(GLOB _attest_sources "${_attest_sdk}/protocol/*.cpp" "${_attest_sdk}/sdk/*.cpp")
add_library(attest_sdk STATIC EXCLUDE_FROM_ALL ${_attest_sources})
target_compile_features(attest_sdk PUBLIC cxx_std_20)
target_include_directories(attest_sdk SYSTEM PUBLIC "${_attest_sdk}" PRIVATE "${_attest_sdk}/third_party")
target_compile_options(attest_sdk PRIVATE -w) # Your warning flags are for your code.
add_library(attest::sdk ALIAS attest_sdk)

add_library(attest_gtest STATIC EXCLUDE_FROM_ALL "${_attest_sdk}/gtest/suite.cpp" "${_attest_sdk}/system/program.cpp")
target_include_directories(attest_gtest SYSTEM PRIVATE "${_attest_sdk}/third_party")
target_compile_definitions(attest_gtest PRIVATE ATTEST_PROGRAM="${_attest_root}/bin/attest")
target_link_libraries(attest_gtest PUBLIC attest_sdk Threads::Threads)
target_compile_options(attest_gtest PRIVATE -w)
add_library(attest::gtest ALIAS attest_gtest)
