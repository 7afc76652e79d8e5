#include "kernel.h"

#include <ATen/ops/scaled_dot_product_attention.h>
#include <c10/core/DeviceGuard.h>
#include <torch/version.h>

#include "device.h"
#include "tensors.h"

namespace attest {
namespace {

at::Tensor attention(const Task& task, const Tensors& tensors) {
  const Attributes& attributes = task.call.attributes;
  const at::Tensor q = tensors.input("q"), k = tensors.input("k"), v = tensors.input("v");
  std::optional<at::Tensor> mask;
  if (task.has("mask")) mask = tensors.input("mask");
  const bool causal = attributes.causal == Causal::top_left;
#if TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= 5
  return at::scaled_dot_product_attention(q, k, v, mask, 0, causal, attributes.scale, attributes.enable_gqa);
#else
  if (attributes.enable_gqa) throw Refusal("enable_gqa needs torch 2.5");
  return at::scaled_dot_product_attention(q, k, v, mask, 0, causal, attributes.scale);
#endif
}

void run_observed(Task& task, c10::Device device, Kernel forced) {
  Tensors tensors(task, device);
  const KernelObserver observer;
  const at::Tensor out = attention(task, tensors);
  if (!observer.kernel() && forced != Kernel::automatic) throw Refusal("torch answered without running a kernel");
  task.reply.kernel = observer.kernel() ? name_of(*observer.kernel()) : "none";
  tensors.deliver("out", out);
}

}  // namespace

void run_attention(Task& task, c10::Device device, Kernel forced) {
  const c10::DeviceGuard current(device);
  const RefusalReasons reasons;
  try {
    run_observed(task, device, forced);
  } catch (const c10::Error& error) {
    const std::string message = error.what_without_backtrace();
    const auto says = [&](const char* part) { return message.find(part) != std::string::npos; };
    if (says("No available kernel") || says("No viable backend")) {
      throw Refusal(reasons.of(forced).empty() ? message : reasons.of(forced));
    }
    if (says("out of memory") || says("can't allocate memory"))
      throw Refusal("too large for the device's memory: " + message);
    task.reply.fatal = context_is_lost(device);
    throw std::runtime_error(message);
  }
}

}  // namespace attest
