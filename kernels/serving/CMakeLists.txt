foreach(module attest_engines attest_sglang_triton attest_vllm_flash_attn attest_vllm_triton)
  attest_share(${module}.py python/${module}.py)
endforeach()
