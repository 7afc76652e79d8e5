foreach(module attest_onnxruntime_gqa attest_openvino_paged)
  attest_share(${module}.py python/${module}.py)
endforeach()
