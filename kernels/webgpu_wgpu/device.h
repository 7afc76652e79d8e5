#pragma once

#include <wgpu.h>

#include <memory>
#include <span>

#include "sdk/worker.h"

namespace attest {

/// Owns one of WebGPU's objects.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

/// A WebGPU device with one shader. Every method throws what the device has reported, as std::runtime_error.
class Device {
 public:
  /// A CPU driver unless `wants_gpu`.
  Device(bool wants_gpu, const char* shader);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  const Facts& facts() const { return facts_; }
  const WGPULimits& limits() const { return limits_; }
  /// After a loss or an error, it should not be used again.
  bool has_failed() const { return !failure_.empty(); }

  Owned<WGPUBuffer> upload(std::span<const std::byte> bytes, WGPUBufferUsage usage);
  void download(WGPUBuffer buffer, std::span<std::byte> bytes);
  /// `buffers` are by binding number.
  void dispatch(const std::string& entry_point, const std::map<uint32_t, WGPUBuffer>& buffers, uint32_t x, uint32_t y);

 private:
  void open(WGPUAdapter adapter);
  void submit(const std::function<void(WGPUCommandEncoder)>& record);
  void check() const;

  std::string failure_;
  Facts facts_;
  WGPULimits limits_{};
  Owned<WGPUInstance> instance_{nullptr, wgpuInstanceRelease};
  Owned<WGPUDevice> device_{nullptr, wgpuDeviceRelease};
  Owned<WGPUQueue> queue_{nullptr, wgpuQueueRelease};
  Owned<WGPUShaderModule> shader_{nullptr, wgpuShaderModuleRelease};
  std::map<std::string, Owned<WGPUComputePipeline>> pipelines_;
};

}  // namespace attest
