#include "runtime.h"

#include <cuda_runtime_api.h>

namespace tiled {

// The host-side handles of attention.cu's kernels.
extern "C" void append_tokens(Arguments);
extern "C" void attend(Arguments);
extern "C" void differentiate_queries(Arguments);
extern "C" void differentiate_keys(Arguments);

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string(cudaGetErrorName(status)) + ": " + cudaGetErrorString(status));
}

const void* handle_of(Kernel kernel) {
  constexpr std::array handles = {append_tokens, attend, differentiate_queries, differentiate_keys};
  return reinterpret_cast<const void*>(handles[static_cast<size_t>(kernel)]);
}

}  // namespace

attest::Facts open_device(int index) {
  using std::to_string;
  cudaDeviceProp gpu{};
  cudaFuncAttributes unused{};
  check(cudaSetDevice(index));
  check(cudaGetDeviceProperties(&gpu, index));
  check(cudaFuncGetAttributes(&unused, handle_of(Kernel::attend)));  // Fails if there is no code for this GPU.
  return {.platform = "cuda",
          .arch = "sm" + to_string(gpu.major) + to_string(gpu.minor),
          .device = gpu.name,
          .versions = {{"cuda", to_string(CUDART_VERSION / 1000) + "." + to_string(CUDART_VERSION % 1000 / 10)}}};
}

int device_count() {
  int count = 0;
  check(cudaGetDeviceCount(&count));
  return count;
}

DeviceMemory allocate(size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) throw attest::Refusal("too large for the device's memory");
  check(status);
  return {static_cast<std::byte*>(memory), [](std::byte* held) { cudaFree(held); }};
}

void copy_to_device(std::byte* device, const std::byte* host, size_t bytes) {
  check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
}

void copy_to_host(std::byte* host, const std::byte* device, size_t bytes) {
  check(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));
}

void launch(Kernel kernel, unsigned blocks, Arguments arguments) {
  void* pointers[] = {&arguments};
  check(cudaLaunchKernel(handle_of(kernel), dim3(blocks), dim3(tile * tile), pointers, 0, nullptr));
}

}  // namespace tiled

int main() { return tiled::serve_attention(); }
