attest_module(sdk USES protocol)
add_library(attest::sdk ALIAS attest_sdk)
attest_share(sdk/python/attest_worker.py python/attest_worker.py)

add_subdirectory(sdk/package)

# Each folder with a backend.json holds a worker. Its manifest is installed even if its program is not built, so that
# `attest doctor` can say how to get it.
file(GLOB installed CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/deps/*)
file(GLOB manifests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */backend.json)
foreach(manifest ${manifests})
  get_filename_component(backend ${manifest} DIRECTORY)
  attest_share(${manifest} backends/${backend}.json)
  set(ATTEST_DEPS ${PROJECT_BINARY_DIR}/deps/${backend}) # Where tools/dev installs the folder's environment.yml.
  add_subdirectory(${backend})
endforeach()
