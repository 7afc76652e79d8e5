# Read before project(). Installs the compiler, the libraries and Node, so that `pip install` needs none on the machine.
if(NOT CMAKE_HOST_SYSTEM_NAME STREQUAL Linux)
  message(FATAL_ERROR "attest runs on Linux only")
endif()
execute_process(COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/install_toolchain.sh
                OUTPUT_VARIABLE toolchain OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

set(CMAKE_CXX_COMPILER ${toolchain}/bin/g++)
set(CMAKE_PREFIX_PATH ${toolchain})
set(CMAKE_PROGRAM_PATH ${CMAKE_CURRENT_SOURCE_DIR}/build/deps/dashboard/bin)
# Nothing of this machine may end up in the package: neither its libraries nor its paths.
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH OFF)
add_compile_options(-ffile-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}=. -ffile-prefix-map=${toolchain}=toolchain)
get_filename_component(cache ${toolchain} DIRECTORY)
set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DIR=${cache}/ccache CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR}
                                CCACHE_NOHASHDIR=1 ${toolchain}/bin/ccache)

set(ATTEST_STATIC_RUNTIME ON CACHE BOOL "")
set(ATTEST_TORCH OFF CACHE BOOL "")
set(ATTEST_CUDA OFF CACHE BOOL "")
