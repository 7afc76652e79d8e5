// The LibTorch worker: attest-torch torch-PLATFORM-KERNEL
#include <cstdio>

#include "device.h"
#include "kernel.h"
#include "numerics.h"
#include "protocol/forking.h"

int main(int argc, char** argv) {
  using namespace attest;
  serve_forks();
  const std::string name = argc == 2 ? argv[1] : "";
  const size_t first = name.find('-'), last = name.rfind('-');
  const auto kernel = enum_from<Kernel>(name.substr(last + 1));
  if (!kernel || first == last) {
    std::fputs("usage: attest-torch torch-{cpu,cuda,rocm}-{math,flash,efficient,cudnn,auto}\n", stderr);
    return 2;
  }
  const std::string platform = name.substr(first + 1, last - first - 1);
  const c10::Device device = device_for(platform);
  Hello hello{why_absent(platform, device, *kernel)};
  if (hello.absent.empty()) {
    hello.facts = device_facts(platform, device);
    if (!device.is_cpu()) hello.gpus = gpu_count();
    if (*kernel != Kernel::automatic) hello.forced_kernel = name_of(*kernel);
    hello.features = {"backward", "dropout", "any_rank"};
    if (device.is_cpu()) hello.features.emplace_back("guard_pages");
    // The CPU flash kernel adds up dk and dv in the storage type.
    if (device.is_cpu() && *kernel != Kernel::math) hello.precision = {"stored_accumulators"};
    if (!device.is_cpu() && *kernel == Kernel::flash)
      hello.supports = "causal != top_left or q_len == kv_len or invalid != none";
    allow_only(*kernel);
  }
  return serve(hello, [&](Task& task) { run_attention(task, device, *kernel); }, torch_flags());
}
