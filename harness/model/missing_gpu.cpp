#include "model/missing_gpu.h"

#include "text/format.h"

namespace attest {
namespace {

// What CUDA, HIP, torch and Triton say.
constexpr const char* missing_gpu_phrases[] = {"No CUDA GPUs are available",
                                               "No HIP GPUs are available",
                                               "no CUDA-capable device is detected",
                                               "no ROCm-capable device is detected",
                                               "Found no NVIDIA driver",
                                               "CUDA driver version is insufficient",
                                               "busy or unavailable",
                                               "Torch not compiled with CUDA enabled",
                                               "0 active drivers"};

}  // namespace

void excuse_missing_gpu(Result& result, std::string_view words) {
  if (!is_failure(result.outcome)) return;
  for (const std::string& line : split(words, '\n')) {
    if (std::ranges::none_of(missing_gpu_phrases, [&](const char* phrase) { return contains(line, phrase); })) continue;
    result.outcome = Outcome::not_run;
    result.compared = false;
    result.message = formatted("no usable GPU: {}", trimmed(line).substr(0, 300));
    return;
  }
}

}  // namespace attest
