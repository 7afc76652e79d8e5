#pragma once

#include <memory>

#include "arguments.h"
#include "sdk/worker.h"

// All that the worker needs of CUDA or HIP. A failed call throws std::runtime_error.
namespace tiled {

enum class Kernel { append_tokens, attend, differentiate_queries, differentiate_keys };
constexpr auto enum_names(Kernel) {
  return attest::name_list("append_tokens", "attend", "differentiate_queries", "differentiate_keys");
}

using DeviceMemory = std::unique_ptr<std::byte, void (*)(std::byte*)>;

/// Makes that GPU current, and loads the kernels.
attest::Facts open_device(int index);
int device_count();
/// Throws attest::Refusal if the device has no room.
DeviceMemory allocate(size_t bytes);
void copy_to_device(std::byte* device, const std::byte* host, size_t bytes);
/// Waits for the kernels, and so reports their faults.
void copy_to_host(std::byte* host, const std::byte* device, size_t bytes);
void launch(Kernel kernel, unsigned blocks, Arguments arguments);

/// The worker's main().
int serve_attention();

}  // namespace tiled
