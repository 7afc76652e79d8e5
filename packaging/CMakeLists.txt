# `cpack` makes an archive that runs from wherever it is unpacked.
if(ATTEST_PORTABLE)
  install(DIRECTORY ${toolchain}/licenses DESTINATION share/attest)
  # conda-forge's compiler makes each program search the toolchain's folder for libraries.
  foreach(program bin/attest libexec/attest/attest-mutants)
    install(CODE "file(RPATH_REMOVE FILE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${program}\")")
  endforeach()
endif()
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME attest-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
