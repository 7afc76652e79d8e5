#include "model/missing_gpu.h"

#include "base/format.h"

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

Judgement unless_gpu_is_missing(Judgement judgement, std::string_view words) {
  if (!is_failure(judgement.outcome)) return judgement;
  for (const std::string& line : split(words, '\n')) {
    if (std::ranges::any_of(missing_gpu_phrases, [&](const char* phrase) { return contains(line, phrase); }))
      return {Outcome::not_run, formatted("no usable GPU: {}", trimmed(line).substr(0, 300))};
  }
  return judgement;
}

}  // namespace attest
