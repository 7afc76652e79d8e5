# Bundles the page into share/attest/dashboard. Its packages come from tools/dev, or from `npm ci` in this folder.
file(GLOB bundler CONFIGURE_DEPENDS node_modules/esbuild/package.json)
find_program(node node HINTS ${PROJECT_BINARY_DIR}/deps/dashboard/bin NO_CACHE)
execute_process(COMMAND ${node} --eval "process.exit(process.features.typescript ? 0 : 1)"
                RESULT_VARIABLE typescript_status OUTPUT_QUIET ERROR_QUIET)
if(NOT bundler OR NOT typescript_status EQUAL 0)
  message(STATUS "Building without the dashboard's page, which needs Node 22.18 and `npm ci` in reports/dashboard")
  return()
endif()

set(page ${PROJECT_BINARY_DIR}/share/attest/dashboard)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT ${page}/index.html
                   COMMAND ${node} bundle.ts ${page}
                   WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
                   DEPENDS ${sources} bundle.ts package-lock.json
                   VERBATIM)
add_custom_target(attest_dashboard_page ALL DEPENDS ${page}/index.html)
install(DIRECTORY ${page} DESTINATION share/attest)
