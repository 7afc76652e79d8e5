#include "device.h"

namespace attest {
namespace {

std::string text_of(WGPUStringView view) {
  if (view.data == nullptr) return "";
  return view.length == WGPU_STRLEN ? std::string(view.data) : std::string(view.data, view.length);
}

void note_failure(void* failure, const std::string& message) {
  if (auto& first = *static_cast<std::string*>(failure); first.empty()) first = message;
}

Facts facts_of(const WGPUAdapterInfo& info) {
  const uint32_t version = wgpuGetVersion();
  const std::string device = text_of(info.device), driver = text_of(info.vendor);
  Facts facts{"webgpu", driver == "llvmpipe" ? "lavapipe" : driver, device};
  if (version != 0)
    facts.versions["wgpu"] = std::to_string(version >> 24) + "." + std::to_string(version >> 16 & 0xff) + "." +
                             std::to_string(version >> 8 & 0xff);
  return facts;
}

}  // namespace

Device::Device(bool wants_gpu, const char* shader) {
  const WGPUInstanceExtras extras{.chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
                                  .backends = WGPUInstanceBackend_Primary};
  const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
  instance_.reset(wgpuCreateInstance(&descriptor));
  std::vector<WGPUAdapter> adapters(wgpuInstanceEnumerateAdapters(instance_.get(), nullptr, nullptr));
  wgpuInstanceEnumerateAdapters(instance_.get(), nullptr, adapters.data());
  for (WGPUAdapter adapter : adapters) {
    const Owned<WGPUAdapter> owned(adapter, wgpuAdapterRelease);
    WGPUAdapterInfo info{.adapterType = WGPUAdapterType_Unknown};
    wgpuAdapterGetInfo(adapter, &info);
    if (!device_ && wants_gpu != (info.adapterType == WGPUAdapterType_CPU)) {
      facts_ = facts_of(info);
      open(adapter);
    }
    wgpuAdapterInfoFreeMembers(info);
  }
  if (!device_)
    throw std::runtime_error(wants_gpu ? "WebGPU finds no GPU"
                                       : "WebGPU finds no CPU driver, such as lavapipe; for a GPU, pass --device cuda");
  queue_.reset(wgpuDeviceGetQueue(device_.get()));
  const WGPUShaderSourceWGSL source{{.sType = WGPUSType_ShaderSourceWGSL}, {shader, WGPU_STRLEN}};
  const WGPUShaderModuleDescriptor module{.nextInChain = &source.chain};
  shader_.reset(wgpuDeviceCreateShaderModule(device_.get(), &module));
  check();
}

// wgpu-native calls a request's callback before it returns. Without the other two callbacks, an error aborts.
void Device::open(WGPUAdapter adapter) {
  wgpuAdapterGetLimits(adapter, &limits_);
  const auto on_loss = [](const WGPUDevice*, WGPUDeviceLostReason, WGPUStringView message, void* failure, void*) {
    note_failure(failure, "the device was lost: " + text_of(message));
  };
  const auto on_error = [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void* failure, void*) {
    note_failure(failure, text_of(message));
  };
  const auto on_device = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message, void* self, void*) {
    static_cast<Device*>(self)->device_.reset(device);
    if (device == nullptr) static_cast<Device*>(self)->failure_ = "no device: " + text_of(message);
  };
  const WGPUDeviceDescriptor descriptor{.requiredLimits = &limits_,
                                        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                                                   .callback = on_loss,
                                                                   .userdata1 = &failure_},
                                        .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = &failure_}};
  wgpuAdapterRequestDevice(adapter, &descriptor,
                           {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device, .userdata1 = this});
  check();
}

void Device::check() const {
  if (has_failed()) throw std::runtime_error(failure_);
}

Owned<WGPUBuffer> Device::upload(std::span<const std::byte> bytes, WGPUBufferUsage usage) {
  const WGPUBufferDescriptor descriptor{.usage = usage | WGPUBufferUsage_CopyDst, .size = bytes.size()};
  Owned<WGPUBuffer> buffer(wgpuDeviceCreateBuffer(device_.get(), &descriptor), wgpuBufferRelease);
  check();
  wgpuQueueWriteBuffer(queue_.get(), buffer.get(), 0, bytes.data(), bytes.size());
  check();
  return buffer;
}

void Device::submit(const std::function<void(WGPUCommandEncoder)>& record) {
  const Owned<WGPUCommandEncoder> encoder(wgpuDeviceCreateCommandEncoder(device_.get(), nullptr),
                                          wgpuCommandEncoderRelease);
  record(encoder.get());
  const Owned<WGPUCommandBuffer> commands(wgpuCommandEncoderFinish(encoder.get(), nullptr), wgpuCommandBufferRelease);
  check();  // Submitting invalid commands aborts.
  WGPUCommandBuffer list[] = {commands.get()};
  wgpuQueueSubmit(queue_.get(), 1, list);
  check();
}

void Device::download(WGPUBuffer buffer, std::span<std::byte> bytes) {
  const WGPUBufferDescriptor descriptor{.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                        .size = bytes.size()};
  const Owned<WGPUBuffer> staging(wgpuDeviceCreateBuffer(device_.get(), &descriptor), wgpuBufferRelease);
  submit([&](WGPUCommandEncoder encoder) {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging.get(), 0, bytes.size());
  });
  const auto on_mapped = [](WGPUMapAsyncStatus status, WGPUStringView message, void* failure, void*) {
    if (status != WGPUMapAsyncStatus_Success) note_failure(failure, "cannot read a buffer: " + text_of(message));
  };
  wgpuBufferMapAsync(staging.get(), WGPUMapMode_Read, 0, bytes.size(),
                     {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_mapped, .userdata1 = &failure_});
  wgpuDevicePoll(device_.get(), /*wait=*/1, nullptr);
  check();
  std::memcpy(bytes.data(), wgpuBufferGetConstMappedRange(staging.get(), 0, bytes.size()), bytes.size());
  wgpuBufferUnmap(staging.get());
}

void Device::dispatch(const std::string& entry_point, const std::map<uint32_t, WGPUBuffer>& buffers, uint32_t x,
                      uint32_t y) {
  auto& pipeline = pipelines_.try_emplace(entry_point, nullptr, wgpuComputePipelineRelease).first->second;
  const WGPUComputePipelineDescriptor stage{
      .compute = {.module = shader_.get(), .entryPoint = {entry_point.c_str(), WGPU_STRLEN}}};
  if (!pipeline) pipeline.reset(wgpuDeviceCreateComputePipeline(device_.get(), &stage));
  check();
  std::vector<WGPUBindGroupEntry> entries;
  entries.reserve(buffers.size());
  for (const auto& [binding, buffer] : buffers)
    entries.push_back({.binding = binding, .buffer = buffer, .size = WGPU_WHOLE_SIZE});
  const Owned<WGPUBindGroupLayout> layout(wgpuComputePipelineGetBindGroupLayout(pipeline.get(), 0),
                                          wgpuBindGroupLayoutRelease);
  const WGPUBindGroupDescriptor bindings{
      .layout = layout.get(), .entryCount = entries.size(), .entries = entries.data()};
  const Owned<WGPUBindGroup> group(wgpuDeviceCreateBindGroup(device_.get(), &bindings), wgpuBindGroupRelease);
  submit([&](WGPUCommandEncoder encoder) {
    const Owned<WGPUComputePassEncoder> pass(wgpuCommandEncoderBeginComputePass(encoder, nullptr),
                                             wgpuComputePassEncoderRelease);
    wgpuComputePassEncoderSetPipeline(pass.get(), pipeline.get());
    wgpuComputePassEncoderSetBindGroup(pass.get(), 0, group.get(), 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroups(pass.get(), x, y, 1);
    wgpuComputePassEncoderEnd(pass.get());
  });
}

}  // namespace attest
