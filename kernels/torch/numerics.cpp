#include "numerics.h"

#include <ATen/Context.h>
#include <torch/version.h>

namespace attest {

NumericsFlags torch_flags() {
  at::Context* context = &at::globalContext();
  return {
      {"tf32",
       boolean_flag([=] { return context->allowTF32CuBLAS(); }, [=](bool on) { context->setAllowTF32CuBLAS(on); })},
      {"deterministic", boolean_flag([=] { return context->deterministicAlgorithms(); },
                                     [=](bool on) { context->setDeterministicAlgorithms(on, /*warn_only=*/false); })},
#if TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= 5
      {"math_sdp_16bit", boolean_flag([=] { return context->allowFP16BF16ReductionMathSDP(); },
                                      [=](bool on) { context->setAllowFP16BF16ReductionMathSDP(on); })},
#endif
  };
}

}  // namespace attest
