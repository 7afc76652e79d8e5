#include "runtime.h"

#include <hip/hip_runtime_api.h>

#include <cstdio>

#include "compiler.h"
#include "rocm_version.h"

namespace tiled {
namespace {

void check(hipError_t status) {
  if (status != hipSuccess)
    throw std::runtime_error(std::string(hipGetErrorName(status)) + ": " + hipGetErrorString(status));
}

// It lives as long as the process.
hipModule_t& loaded_module() {
  static hipModule_t module = nullptr;
  return module;
}

}  // namespace

attest::Facts open_device(int index) {
  int count = 0, version = 0;
  hipDeviceProp_t gpu{};
  check(hipGetDeviceCount(&count));
  check(hipSetDevice(index));
  check(hipGetDeviceProperties(&gpu, index));
  check(hipRuntimeGetVersion(&version));
  const std::string target = gpu.gcnArchName;
  static const std::string code = compile_kernels(target);  // The module goes on reading it.
  check(hipModuleLoadData(&loaded_module(), code.data()));
  return {.platform = "rocm",
          .arch = target.substr(0, target.find(':')),
          .device = gpu.name,
          .caps = {{"wave64", gpu.warpSize == 64}},
          .versions = attest::amd_versions(version)};
}

int device_count() {
  int count = 0;
  check(hipGetDeviceCount(&count));
  return count;
}

DeviceMemory allocate(size_t bytes) {
  void* memory = nullptr;
  const hipError_t status = hipMalloc(&memory, bytes);
  if (status == hipErrorOutOfMemory) throw attest::Refusal("too large for the device's memory");
  check(status);
  return {static_cast<std::byte*>(memory), [](std::byte* held) { std::ignore = hipFree(held); }};
}

void copy_to_device(std::byte* device, const std::byte* host, size_t bytes) {
  check(hipMemcpy(device, host, bytes, hipMemcpyHostToDevice));
}

void copy_to_host(std::byte* host, const std::byte* device, size_t bytes) {
  check(hipMemcpy(host, device, bytes, hipMemcpyDeviceToHost));
}

void launch(Kernel kernel, unsigned blocks, Arguments arguments) {
  hipFunction_t function = nullptr;
  check(hipModuleGetFunction(&function, loaded_module(), attest::name_of(kernel).c_str()));
  void* pointers[] = {&arguments};
  check(hipModuleLaunchKernel(function, blocks, 1, 1, tile * tile, 1, 1, 0, nullptr, pointers, nullptr));
}

}  // namespace tiled

// `attest-hip --compile TARGET` prints the code object, and needs no GPU.
int main(int argc, char** argv) {
  if (argc != 3 || std::string_view(argv[1]) != "--compile") return tiled::serve_attention();
  try {
    const std::string code = tiled::compile_kernels(argv[2]);
    return std::fwrite(code.data(), 1, code.size(), stdout) == code.size() ? 0 : 1;
  } catch (const std::runtime_error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
