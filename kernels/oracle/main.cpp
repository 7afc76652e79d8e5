// The GPU oracle: attest-oracle [cpu]. With `cpu` the same operations run there, which is how the tests reach them.
#include <ATen/TensorOperators.h>
#include <ATen/ops/stack.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/InferenceMode.h>

#include "device.h"
#include "protocol/forking.h"
#include "reference.h"
#include "tensors.h"

namespace attest {
namespace {

// In the order of ErrorSummary.
at::Tensor summarise(const at::Tensor& got, const Expected& expected) {
  const at::Tensor value = expected.value.flatten(), sigma = expected.variance.flatten().sqrt(), size = value.abs();
  const at::Tensor error = got.to(at::kDouble).flatten() - value, distance = error.abs(), z = error / sigma;
  const auto [max_z, worst] = z.abs().max(0);
  return at::stack({z.dot(z), z.dot(value.sign()), error.dot(error), value.dot(value), distance.max(),
                    (distance / (1 + size)).max(), (size / sigma).max(), max_z, worst.to(at::kDouble),
                    value.take(worst), sigma.take(worst)});
}

void judge(Task& task, c10::Device device) {
  const c10::DeviceGuard current(device);
  const c10::InferenceMode no_autograd;
  Tensors tensors(task, device);
  const Tensors on_host(task, c10::kCPU);
  const auto input = [&](const char* name) { return task.has(name) ? tensors.input(name) : at::Tensor(); };
  ModelConstants model{};
  std::memcpy(&model, on_host.input("model").data_ptr(), sizeof model);
  const auto reference = compute_reference(
      {input("q"), input("k"), input("v"), input("mask"), input("grad_out"), on_host.input("key_ranges")}, model);
  for (const auto& [name, unused] : task.call.outputs)
    tensors.deliver(name, summarise(tensors.input("got_" + name), reference.at(name)));
}

}  // namespace
}  // namespace attest

int main(int argc, char** argv) {
  using namespace attest;
  serve_forks();
  const std::string platform = argc == 2 ? argv[1] : gpu_platform();
  const c10::Device device = device_for(platform);
  Hello hello{platform == "none" ? "this LibTorch was built for no GPU" : why_absent(platform, device, Kernel::math)};
  if (hello.absent.empty()) {
    hello.facts = device.is_cpu() ? Facts{.device = "simulated on the CPU"} : device_facts(platform, device);
    if (!device.is_cpu()) hello.gpus = gpu_count();
  }
  return serve(hello, [&](Task& task) {
    try {
      judge(task, device);
    } catch (const c10::Error&) {
      task.reply.fatal = true;  // A new process holds no memory, and has a context that works.
      throw;
    }
  });
}
