#include "kernel.h"

#include <ATen/Context.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/DeviceGuard.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/version.h>

#include "device.h"
#include "tensors.h"

namespace attest {
namespace {

using Inputs = std::map<std::string, at::Tensor>;

at::Tensor attention(const Attributes& attributes, const Inputs& inputs) {
  const at::Tensor &q = inputs.at("q"), &k = inputs.at("k"), &v = inputs.at("v");
  std::optional<at::Tensor> mask;
  if (inputs.contains("mask")) mask = inputs.at("mask");
  const bool causal = attributes.causal == Causal::top_left;
#if TORCH_VERSION_MAJOR > 2 || TORCH_VERSION_MINOR >= 5
  return at::scaled_dot_product_attention(q, k, v, mask, attributes.dropout, causal, attributes.scale,
                                          attributes.enable_gqa);
#else
  if (attributes.enable_gqa) throw Refusal("enable_gqa needs torch 2.5");
  return at::scaled_dot_product_attention(q, k, v, mask, attributes.dropout, causal, attributes.scale);
#endif
}

void deliver_gradients(const Task& task, const Inputs& inputs, const at::Tensor& out, Tensors& tensors) {
  if (!out.requires_grad()) throw Refusal("the output has no autograd");
  std::vector<std::string> names;
  std::vector<at::Tensor> leaves;
  for (const auto& [name, tensor] : inputs) {
    if (!task.has("d" + name)) continue;
    names.push_back("d" + name);
    leaves.push_back(tensor);
  }
  const auto gradients =
      torch::autograd::grad({out}, leaves, {inputs.at("grad_out")}, false, false, /*allow_unused=*/true);
  // To autograd, no gradient means zeros.
  for (size_t i = 0; i < names.size(); ++i)
    tensors.deliver(names[i], gradients[i].defined() ? gradients[i] : at::zeros_like(leaves[i]));
}

void run_observed(Task& task, c10::Device device, Kernel forced, const KernelObserver& observer) {
  Tensors tensors(task, device);
  Inputs inputs;
  for (const auto& [name, ref] : task.call.inputs)
    inputs[name] = tensors.input(name).requires_grad_(task.has("d" + name));
  at::Generator generator = at::globalContext().defaultGenerator(device);
  generator.set_current_seed(task.call.attributes.seed);
  const at::Tensor out = attention(task.call.attributes, inputs);
  if (!observer.kernel() && forced != Kernel::automatic) throw Refusal("torch answered without running a kernel");
  task.reply.kernel = observer.kernel() ? name_of(*observer.kernel()) : "none";
  tensors.deliver("out", out);
  if (task.has("grad_out") && out.sizes() == inputs.at("grad_out").sizes())
    deliver_gradients(task, inputs, out, tensors);
  tensors.return_inputs();
}

}  // namespace

void run_attention(Task& task, c10::Device device, Kernel forced) {
  const c10::DeviceGuard current(device);
  const RefusalReasons reasons;
  const KernelObserver observer;
  // The allocator keeps what a huge case took, which would starve the GPU's other workers.
  task.reply.fatal = !device.is_cpu() && (task.call.arena_bytes > 1 << 30 || score_count(task.call) > 0x1p28);
  try {
    if (device.is_cpu() && forced == Kernel::math) refuse_scores_beyond_memory(task.call);
    run_observed(task, device, forced, observer);
  } catch (const Refusal&) {
    throw;
  } catch (const std::exception& error) {
    const auto* own = dynamic_cast<const c10::Error*>(&error);
    const std::string message = own != nullptr ? own->what_without_backtrace() : error.what();
    const auto says = [&](const char* part) { return message.find(part) != std::string::npos; };
    if (says("No available kernel") || says("No viable backend")) {
      throw Refusal(reasons.of(forced).empty() ? message : reasons.of(forced));
    }
    if (says("out of memory") || says("can't allocate memory"))
      throw Refusal("too large for the device's memory: " + message);
    if (const auto kernel = observer.kernel()) task.reply.kernel = name_of(*kernel);
    task.reply.fatal |= context_is_lost(device);
    throw std::runtime_error(message);
  }
}

}  // namespace attest
