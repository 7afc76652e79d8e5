#include "lanes/environment.h"

#include "base/format.h"

namespace attest {

Strings recorded_variables() {
  return {"ATEN_CPU_CAPABILITY",
          "CUBLAS_WORKSPACE_CONFIG",
          "CUDA_VISIBLE_DEVICES",
          "HIPBLASLT_ALLOW_TF32",
          "HIPRTC_COMPILE_OPTIONS_APPEND",
          "HIP_VISIBLE_DEVICES",
          "HSA_OVERRIDE_GFX_VERSION",
          "NVIDIA_TF32_OVERRIDE",
          "OMP_NUM_THREADS",
          "ONEDNN_MAX_CPU_ISA",
          "ROCR_VISIBLE_DEVICES",
          "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
          "TORCH_BLAS_PREFER_CUBLASLT",
          "TORCH_BLAS_PREFER_HIPBLASLT",
          "TORCH_CUDNN_SDPA_DEPRIORITIZED",
          "TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL",
          "TORCH_ROCM_FA_PREFER_CK",
          "TRITON_F32_DEFAULT"};
}

TextMap current_values(const Strings& variables) {
  TextMap values;
  for (const std::string& name : variables) {
    if (const char* value = std::getenv(name.c_str())) values[name] = value;
  }
  return values;
}

Environment worker_environment(const LaneSpec& spec) {
  Environment environment;
  for (const std::string& name : spec.variables) environment[name] = std::nullopt;
  for (const TextMap* values : {&spec.environment, &spec.lane.env}) {
    for (const auto& [name, value] : *values) environment[name] = value;
  }
  Strings flags;
  for (const auto& [name, value] : profile_settings(spec.lane, "numerics."))
    flags.push_back(formatted("{}={}", name, value));
  environment["ATTEST_NUMERICS"] = joined(flags, ",");
  environment["ATTEST_VARIABLES"] = joined(spec.variables, ",");
  return environment;
}

std::string unmet_numerics(const Lane& lane, const Facts& reported) {
  Strings known;
  for (const auto& [name, value] : reported.numerics) known.push_back(name);
  for (const auto& [name, value] : profile_settings(lane, "numerics.")) {
    if (known.empty()) return formatted("its profile sets {}, but its worker has no numerics flags", name);
    if (!contains(known, name)) return "its profile sets an " + unknown_name("numerics flag", name, known);
    // A profile reads 1 and 0 as true and false, but a flag may be a count.
    const bool is_as_true = parse_boolean(value) && parse_boolean(value) == parse_boolean(reported.numerics.at(name));
    if (reported.numerics.at(name) != value && !is_as_true)
      return formatted("its profile sets {} to {}, but its worker reports {}", name, value, reported.numerics.at(name));
  }
  return "";
}

}  // namespace attest
