#include "device.h"

#include <ATen/Context.h>
#include <ATen/Version.h>
#include <ATen/ops/ones.h>
#include <torch/version.h>
#include <unistd.h>

#if defined(ATTEST_TORCH_ROCM)
#include <hip/hip_runtime_api.h>

#include "../hip/rocm_version.h"
#elif defined(ATTEST_TORCH_CUDA)
#include <cuda_runtime_api.h>
#endif

#include "sdk/worker.h"

namespace attest {
namespace {

#if defined(ATTEST_TORCH_ROCM)
constexpr const char* built_for = "rocm";

Facts gpu_facts(c10::Device device) {
  hipDeviceProp_t gpu{};
  if (hipGetDeviceProperties(&gpu, device.index()) != hipSuccess) return {"rocm"};
  const std::string arch = gpu.gcnArchName;
  Facts facts{"rocm", arch.substr(0, arch.find(':')), gpu.name};
  if (int hip = 0; hipRuntimeGetVersion(&hip) == hipSuccess) facts.versions = amd_versions(hip);
  return facts;
}
#elif defined(ATTEST_TORCH_CUDA)
constexpr const char* built_for = "cuda";

Facts gpu_facts(c10::Device device) {
  using std::to_string;
  cudaDeviceProp gpu{};
  if (cudaGetDeviceProperties(&gpu, device.index()) != cudaSuccess) return {"cuda"};
  Facts facts{"cuda", "sm" + to_string(gpu.major) + to_string(gpu.minor), gpu.name};
  const auto& hooks = at::detail::getCUDAHooks();
  facts.versions["cuda"] = to_string(hooks.versionCUDART() / 1000) + "." + to_string(hooks.versionCUDART() % 1000 / 10);
  if (hooks.hasCuDNN()) {
    const int64_t cudnn = hooks.versionCuDNN(), major = cudnn >= 90000 ? 10000 : 1000;
    facts.versions["cudnn"] =
        to_string(cudnn / major) + "." + to_string(cudnn % major / 100) + "." + to_string(cudnn % 100);
  }
  return facts;
}
#else
constexpr const char* built_for = "none";

Facts gpu_facts(c10::Device) { return {}; }
#endif

// The harness knows the limit of a container or a job.
double memory_bytes() {
  if (const char* limit = std::getenv("ATTEST_MEMORY_BYTES")) return std::strtod(limit, nullptr);
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

}  // namespace

std::string gpu_platform() { return built_for; }

c10::Device device_for(const std::string& platform) {
  if (platform == "cpu") return c10::kCPU;
  return {"cuda:" + std::to_string(gpu_index().value_or(0))};
}

std::string why_absent(const std::string& platform, c10::Device device, Kernel kernel) {
  if (device.is_cpu()) {
    const bool exists = kernel != Kernel::efficient && kernel != Kernel::cudnn;
    return exists ? "" : "LibTorch has this kernel only on GPUs";
  }
  if (platform != built_for) return "this LibTorch (" TORCH_VERSION ") was built without " + platform;
  try {
    at::ones({1}, device).item();
    return "";
  } catch (const c10::Error& error) {
    const std::string what = error.what_without_backtrace();
    return "no usable GPU at " + device.str() + ": " + what.substr(0, what.find('\n'));
  }
}

Facts device_facts(const std::string& platform, c10::Device device) {
  Facts facts = platform == "cpu" ? cpu_facts() : gpu_facts(device);
  if (platform == "cpu") facts.device = at::get_cpu_capability();
  facts.versions["torch"] = TORCH_VERSION;
  for (const Kernel kernel : {Kernel::flash, Kernel::efficient, Kernel::cudnn}) {
    facts.caps[name_of(kernel)] = takes_an_ordinary_call(kernel, device);
  }
  return facts;
}

int gpu_count() { return static_cast<int>(at::detail::getCUDAHooks().getNumGPUs()); }

double score_count(const Call& call) {
  const Shape &q = call.inputs.at("q").shape, &k = call.inputs.at("k").shape;
  auto count = static_cast<double>(k[k.size() - 2]);
  for (size_t i = 0; i + 1 < q.size(); ++i) count *= static_cast<double>(q[i]);
  return count;
}

void refuse_scores_beyond_memory(const Call& call) {
  const double bytes = 4 * sizeof(float) * score_count(call);
  if (bytes > 0.5 * memory_bytes()) {
    throw Refusal("too large for this machine's memory: the math kernel stores all scores");
  }
}

bool context_is_lost(c10::Device device) {
  try {
    at::ones({1}, device).item();
    return false;
  } catch (const std::exception&) {
    return true;
  }
}

}  // namespace attest
