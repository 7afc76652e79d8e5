// The webgpu-wgpu backend: ../webgpu/attention.wgsl on wgpu-native.
#include "device.h"
#include "sdk/attention.h"
#include "shader_source.h"

namespace attest {
namespace {

// These follow the shader.
constexpr int64_t max_value_size = 640;
constexpr uint32_t absent = 4;
enum Binding : uint32_t { arguments_binding, q_binding, k_binding, v_binding, mask_binding, out_binding };

struct alignas(16) View {
  std::array<uint32_t, 4> strides{};
  uint32_t offset = 0, dtype = absent;
};

struct Arguments {
  std::array<View, out_binding> views;
  std::array<uint32_t, 4> shape{};
  uint32_t kv_heads = 0, kv_len = 0, head_dim = 0;
  int32_t diagonal = 0;
  float scale = 0;
};

View view_of(const HostTensor& tensor) {
  static const std::map<DType, uint32_t> in_shader = {
      {DType::f32, 0}, {DType::f16, 1}, {DType::bf16, 2}, {DType::boolean, 3}};
  if (!in_shader.contains(tensor.dtype)) throw Refusal("WGSL has no " + name_of(tensor.dtype));
  View view{.offset = static_cast<uint32_t>(tensor.offset), .dtype = in_shader.at(tensor.dtype)};
  std::ranges::copy(tensor.strides, view.strides.begin());
  return view;
}

/// One call's buffers: one for each storage, whole, so that the harness sees a write between the elements.
class Launcher {
 public:
  Launcher(Device& device, const Task& task) : device_(device), task_(task) {}

  /// Runs a workgroup for each row of the tensor that is bound to `out`.
  void dispatch(const char* entry_point, const std::map<Binding, HostTensor>& tensors, Arguments arguments = {}) {
    std::map<uint32_t, WGPUBuffer> buffers;
    for (const auto& [binding, tensor] : tensors) {
      arguments.views[binding - 1] = view_of(tensor);
      buffers[binding] = buffer_of(tensor);
    }
    if (tensors.contains(k_binding))
      buffers.try_emplace(mask_binding, buffers[q_binding]);  // It must have some buffer.
    const Shape& shape = tensors.at(out_binding).shape;
    std::ranges::copy(shape, arguments.shape.begin());
    const int64_t rows = shape[0] * shape[1] * shape[2];
    if (rows * shape[3] == 0) return;
    const int64_t x = std::min<int64_t>(rows, device_.limits().maxComputeWorkgroupsPerDimension);
    const Owned<WGPUBuffer> uniform = device_.upload(std::as_bytes(std::span(&arguments, 1)), WGPUBufferUsage_Uniform);
    buffers[arguments_binding] = uniform.get();
    device_.dispatch(entry_point, buffers, x, (rows + x - 1) / x);
  }

  void download_outputs() {
    for (const auto& [name, output] : task_.call.outputs) device_.download(buffer_of(output), storage_of(output));
  }

 private:
  std::span<std::byte> storage_of(const TensorRef& tensor) const {
    return {task_.arena + tensor.storage_start, static_cast<size_t>(tensor.storage_bytes)};
  }

  WGPUBuffer buffer_of(const TensorRef& tensor) {
    const uint64_t limit = std::min(device_.limits().maxStorageBufferBindingSize, device_.limits().maxBufferSize);
    if (tensor.storage_bytes > limit)
      throw Refusal("a tensor is beyond the device's limit of " + std::to_string(limit) + " bytes for a buffer");
    auto& buffer = buffers_.try_emplace(tensor.storage_start, nullptr, wgpuBufferRelease).first->second;
    if (!buffer) buffer = device_.upload(storage_of(tensor), WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc);
    return buffer.get();
  }

  Device& device_;
  const Task& task_;
  std::map<int64_t, Owned<WGPUBuffer>> buffers_;
};

void run(Task& task, Device& device) {
  const Attention a = read_attention(task);
  if (a.v_head_dim > max_value_size)
    throw Refusal("value sizes above " + std::to_string(max_value_size) + " are not supported");
  task.reply.kernel = "wgsl";
  Launcher launcher(device, task);
  for (auto [tokens, rows] : {std::pair{a.new_k, a.k}, {a.new_v, a.v}}) {
    if (!tokens) continue;
    rows.offset += a.start_pos * rows.strides[2];
    rows.shape = tokens->shape;
    launcher.dispatch("copy_rows", {{q_binding, *tokens}, {out_binding, rows}});
  }
  std::map<Binding, HostTensor> tensors = {{q_binding, a.q}, {k_binding, a.k}, {v_binding, a.v}, {out_binding, a.out}};
  if (a.mask) tensors[mask_binding] = *a.mask;
  launcher.dispatch("attend", tensors,
                    {.kv_heads = static_cast<uint32_t>(a.kv_heads),
                     .kv_len = static_cast<uint32_t>(a.kv_len),
                     .head_dim = static_cast<uint32_t>(a.head_dim),
                     .diagonal = static_cast<int32_t>(a.diagonal),
                     .scale = static_cast<float>(a.scale)});
  launcher.download_outputs();
}

}  // namespace
}  // namespace attest

int main() {
  using namespace attest;
  std::optional<Device> device;
  Hello hello{.features = {"bottom_right", "causal_with_mask", "kv_cache"}};
  try {
    hello.facts = device.emplace(gpu_index().has_value(), shader_source).facts();
  } catch (const std::runtime_error& error) {
    hello.absent = error.what();
  }
  return serve(hello, [&](Task& task) {
    try {
      run(task, *device);
    } catch (const std::runtime_error&) {
      task.reply.fatal = device->has_failed();
      throw;
    }
  });
}
