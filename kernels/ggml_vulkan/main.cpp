// The ggml-vulkan backend.
#include <ggml-alloc.h>
#include <ggml-cpp.h>
#include <ggml-vulkan.h>

#include <utility>

#include "../ggml/attention.h"

namespace attest {
namespace {

// Each tensor goes to the device with its strides, and the result with its poison.
ggml_status compute_on(ggml_backend_t backend, ggml_context* context, ggml_cgraph* graph) {
  ggml_tensor* result = ggml_graph_node(graph, -1);
  if (!ggml_backend_supports_op(backend, result)) throw Refusal("ggml's Vulkan backend does not support the call");
  if (ggml_is_empty(result)) return GGML_STATUS_SUCCESS;
  std::map<ggml_tensor*, void*> on_host;
  for (ggml_tensor* each = ggml_get_first_tensor(context); each != nullptr; each = ggml_get_next_tensor(context, each))
    on_host[each] = std::exchange(each->data, nullptr);
  const ggml_backend_buffer_ptr memory(ggml_backend_alloc_ctx_tensors(context, backend));
  if (!memory) throw Refusal("too large for the device's memory");
  for (const auto& [tensor, data] : on_host) ggml_backend_tensor_set(tensor, data, 0, ggml_nbytes(tensor));
  const ggml_status status = ggml_backend_graph_compute(backend, graph);
  ggml_backend_tensor_get(result, on_host[result], 0, ggml_nbytes(result));
  return status;
}

Facts facts_of(const std::string& device) {
  return {"vulkan", device.starts_with("llvmpipe") ? "lavapipe" : device.substr(0, device.find(' ')), device};
}

}  // namespace
}  // namespace attest

int main() {
  using namespace attest;
  // ggml passes over a driver for the CPU unless it is named.
  if (!gpu_index()) setenv("GGML_VK_VISIBLE_DEVICES", "0", 0);
  // lavapipe takes minutes to optimise a shader, and for large heads even to compile one.
  setenv("GALLIVM_PERF", "nopt", 0);
  const int index = gpu_index().value_or(0);
  ggml_backend_reg_t devices = ggml_backend_vk_reg();
  if (devices == nullptr || index >= static_cast<int>(ggml_backend_reg_dev_count(devices)))
    return serve({"Vulkan finds no such device; for a GPU, pass --device cuda"}, {});
  ggml_backend_dev_t device = ggml_backend_reg_dev_get(devices, index);
  const ggml_backend_ptr backend(ggml_backend_dev_init(device, nullptr));
  Hello hello = ggml_hello(facts_of(ggml_backend_dev_description(device)));
  // Its shaders work in float16 whatever the tensors' type, so the bound of no other type applies.
  hello.supports += " and dtype == f16";
  if (hello.facts.arch == "lavapipe") hello.supports += " and head_dim <= 64 and v_head_dim <= 64";
  hello.compiles = true;
  hello.precision = {"prescaled_q", "f16_accumulator", "requantised_q"};
  const auto engine = [&](ggml_context* context, ggml_cgraph* graph) {
    return compute_on(backend.get(), context, graph);
  };
  return serve(hello, [&](Task& task) { run_attention(task, engine); });
}
