#include "numerics.h"

#include <ATen/Context.h>
#include <torch/version.h>

#define ATTEST_TORCH_FROM(minor) (TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= (minor))

namespace attest {
namespace {

#if ATTEST_TORCH_FROM(9)
/// One of torch's fp32_precision switches. While it is "none" it inherits: an operator's from its backend's "all", and
/// that from the "generic" one.
struct PrecisionSwitch {
  std::string backend;
  std::string op;

#if ATTEST_TORCH_FROM(10)
  std::string in_effect() const {
    return at::precision2str(at::globalContext().float32Precision(at::str2backend(backend), at::str2op(op)));
  }
  void set(const std::string& value) const {
    at::globalContext().setFloat32Precision(at::str2backend(backend), at::str2op(op), at::str2precision(value));
  }
#else
  std::string in_effect() const { return at::globalContext().float32Precision(backend, op); }
  void set(const std::string& value) const { at::globalContext().setFloat32Precision(backend, op, value); }
#endif

  // Torch tells only what is in effect. Restoring that would cut the switch off from its parents.
  std::string own_value() const {
    if (backend == "generic") return in_effect();
    const PrecisionSwitch generic{"generic", "all"}, parent{op == "all" ? "generic" : backend, "all"};
    const std::string of_generic = generic.in_effect();
    generic.set("none");
    const std::string of_parent = parent.in_effect();
    parent.set("none");
    std::string own = in_effect();
    parent.set(of_parent);
    generic.set(of_generic);
    return own;
  }
};

NumericsFlag precision_flag(const PrecisionSwitch& held) {
  return {[held] { return held.own_value(); }, [held](const std::string& value) { held.set(value); }};
}

// allowTF32CuBLAS() throws once a parent has turned TF32 on.
bool uses_tf32() { return PrecisionSwitch{"cuda", "matmul"}.in_effect() == "tf32"; }

void set_tf32(bool on) {
  // The setter also cuts the switch off from its parents, which is right only if they disagree.
  at::globalContext().setAllowTF32CuBLAS(on);
  PrecisionSwitch{"cuda", "matmul"}.set("none");
  if (uses_tf32() != on) at::globalContext().setAllowTF32CuBLAS(on);
}
#else
bool uses_tf32() { return at::globalContext().allowTF32CuBLAS(); }
void set_tf32(bool on) { at::globalContext().setAllowTF32CuBLAS(on); }
#endif

}  // namespace

NumericsFlags torch_flags() {
  at::Context* context = &at::globalContext();
  return {
      // Flags are set in the order of their names, so this one follows the switches that it inherits from.
      {"tf32", boolean_flag(uses_tf32, set_tf32)},
      {"deterministic", boolean_flag([=] { return context->deterministicAlgorithms(); },
                                     [=](bool on) { context->setDeterministicAlgorithms(on, /*warn_only=*/false); })},
#if ATTEST_TORCH_FROM(5)
      {"math_sdp_16bit", boolean_flag([=] { return context->allowFP16BF16ReductionMathSDP(); },
                                      [=](bool on) { context->setAllowFP16BF16ReductionMathSDP(on); })},
#endif
#if ATTEST_TORCH_FROM(7)
      {"fp16_accumulation", boolean_flag([=] { return context->allowFP16AccumulationCuBLAS(); },
                                         [=](bool on) { context->setAllowFP16AccumulationCuBLAS(on); })},
#endif
#if ATTEST_TORCH_FROM(9)
      {"fp32_precision", precision_flag({"generic", "all"})},
      {"cuda_fp32_precision", precision_flag({"cuda", "all"})},
      {"cpu_fp32_precision", precision_flag({"mkldnn", "all"})},
      {"cpu_matmul", precision_flag({"mkldnn", "matmul"})},
#endif
  };
}

}  // namespace attest
