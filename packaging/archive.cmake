# `cpack` makes an archive that runs from wherever it is unpacked.
if(ATTEST_PORTABLE)
  install(DIRECTORY ${toolchain}/licenses DESTINATION share/attest)
endif()
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME attest-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
