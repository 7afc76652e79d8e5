find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h HINTS ${ATTEST_DEPS}/include
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME onnxruntime HINTS ${ATTEST_DEPS}/lib)
if(NOT ONNXRUNTIME_HEADERS OR NOT ONNXRUNTIME)
  message(STATUS "No ONNX Runtime: the onnxruntime-cpu lane is not built")
  return()
endif()

attest_program(attest-onnxruntime libexec/attest main.cpp model.cpp)
target_include_directories(attest-onnxruntime SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
target_link_libraries(attest-onnxruntime PRIVATE attest::sdk ${ONNXRUNTIME})
