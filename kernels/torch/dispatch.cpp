#include "dispatch.h"

#include <ATen/Context.h>
#include <ATen/ops/_fused_sdp_choice.h>
#include <ATen/ops/zeros.h>
#include <ATen/record_function.h>
#include <torch/version.h>

namespace attest {
namespace {

// LibTorch's callbacks are plain function pointers.
thread_local std::optional<Kernel> observed;

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::unique_ptr<at::ObserverContext> observe(const at::RecordFunction& operation) {
  const std::string_view name = operation.name();
  for (const Kernel kernel : {Kernel::math, Kernel::flash, Kernel::efficient, Kernel::cudnn}) {
    if (name.starts_with("aten::_scaled_dot_product_") && has(name, name_of(kernel))) observed = kernel;
  }
  return nullptr;
}

}  // namespace

void allow_only(Kernel kernel) {
  const auto allowed = [&](Kernel other) { return kernel == other || kernel == Kernel::automatic; };
  at::Context& context = at::globalContext();
  context.setSDPUseMath(allowed(Kernel::math));
  context.setSDPUseFlash(allowed(Kernel::flash));
  context.setSDPUseMemEfficient(allowed(Kernel::efficient));
  context.setSDPUseCuDNN(allowed(Kernel::cudnn));
#if TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= 5
  // Left on, CUDA's dispatcher ends with "Invalid backend" before it gives its reasons for declining.
  context.setSDPUseOverrideable(kernel == Kernel::automatic);
#endif
}

bool takes_an_ordinary_call(Kernel kernel, c10::Device device) {
  allow_only(kernel);
  const RefusalReasons silenced;
  const at::Tensor x = at::zeros({1, 1, 16, 64}, at::device(device).dtype(device.is_cpu() ? at::kBFloat16 : at::kHalf));
  try {
    return at::_fused_sdp_choice(x, x, x) == static_cast<int64_t>(kernel);
  } catch (const c10::Error&) {
    return false;
  }
}

KernelObserver::KernelObserver()
    : callback_(at::addThreadLocalCallback(at::RecordFunctionCallback(observe).scopes({at::RecordScope::FUNCTION}))) {
  observed.reset();
}

KernelObserver::~KernelObserver() { at::removeCallback(callback_); }

std::optional<Kernel> KernelObserver::kernel() const { return observed; }

std::string RefusalReasons::of(Kernel kernel) const {
  // The warnings come in sections, each headed "... kernel not used because:".
  const std::string_view heading = kernel == Kernel::flash ? "lash" : kernel == Kernel::efficient ? "fficient" : "uDNN";
  std::string reasons;
  bool wanted = true;
  for (const std::string& warning : warnings_) {
    if (has(warning, "not used because")) {
      wanted = has(warning, heading);
      if (wanted) reasons.clear();  // ROCm gives some reasons before any heading too.
    } else if (wanted) {
      reasons += (reasons.empty() ? "" : " ") + warning;
    }
  }
  return reasons;
}

}  // namespace attest
