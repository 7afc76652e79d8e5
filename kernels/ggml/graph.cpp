#include "graph.h"

#include <cstring>

namespace attest {
namespace {

constexpr size_t max_tensors = 16;

ggml_type type_of(DType dtype) {
  if (dtype == DType::f32) return GGML_TYPE_F32;
  if (dtype == DType::f16) return GGML_TYPE_F16;
  if (dtype == DType::bf16) return GGML_TYPE_BF16;
  throw Refusal("ggml's attention has no " + name_of(dtype));
}

}  // namespace

Graph::Graph()
    : context_(
          ggml_init({.mem_size = max_tensors * ggml_tensor_overhead() + ggml_graph_overhead_custom(max_tensors, false),
                     .no_alloc = true}),
          ggml_free) {}

ggml_tensor* Graph::view(const HostTensor& tensor) {
  const Shape& shape = tensor.shape;
  if (tensor.strides[3] != 1 && shape[3] > 1) throw Refusal("ggml's attention needs an innermost stride of 1");
  ggml_tensor* viewed = ggml_new_tensor_4d(context(), type_of(tensor.dtype), shape[3], shape[2], shape[1], shape[0]);
  for (size_t i = 1; i < 4; ++i) viewed->nb[i] = tensor.strides[3 - i] * size_of(tensor.dtype);
  viewed->data = tensor.data;
  return viewed;
}

ggml_tensor* Graph::pack(const HostTensor& codes, const HostTensor& scales) {
  const ggml_type type = codes.dtype == DType::i8 ? GGML_TYPE_Q8_0 : GGML_TYPE_Q4_0;
  const Shape& shape = codes.shape;
  const int64_t size = ggml_blck_size(type), half = size / 2;
  ggml_tensor* packed = ggml_new_tensor_4d(context(), type, shape[3], shape[2], shape[1], shape[0]);
  std::byte* next = buffers_.emplace_back(ggml_nbytes(packed)).data();
  packed->data = next;
  for_each_index(scales.shape, [&](int64_t b, int64_t h, int64_t s, int64_t block) {
    next = std::copy_n(scales.address({b, h, s, block}), size_of(DType::f16), next);
    const auto code = [&](int64_t i) { return static_cast<int>(codes.at({b, h, s, block * size + i})); };
    for (int64_t i = 0; type == GGML_TYPE_Q8_0 && i < size; ++i) *next++ = static_cast<std::byte>(code(i));
    // A byte of q4_0 has a code from each half of the block, with 8 added.
    for (int64_t i = 0; type == GGML_TYPE_Q4_0 && i < half; ++i)
      *next++ = static_cast<std::byte>(code(i) + 8 + 16 * (code(half + i) + 8));
  });
  return packed;
}

HostTensor Graph::allocate(DType dtype, const Shape& shape) {
  const Shape strides = dense_strides(shape);
  return {{dtype, shape, strides},
          buffers_.emplace_back(shape[0] * strides[0] * size_of(dtype), std::byte{0xff}).data()};
}

ggml_tensor* Graph::checked(const std::function<ggml_tensor*()>& build) {
  ggml_set_abort_callback([](const char* message) {
    const char* assertion = std::strstr(message, "GGML_ASSERT");
    throw std::invalid_argument(assertion != nullptr ? assertion : message);
  });
  const std::shared_ptr<void> restore(nullptr, [](void*) { ggml_set_abort_callback(nullptr); });
  return build();
}

HostTensor Graph::compute(ggml_tensor* result, const Engine& engine) {
  HostTensor values = allocate(DType::f32, {result->ne[3], result->ne[2], result->ne[1], result->ne[0]});
  result->data = values.data;
  ggml_cgraph* graph = ggml_new_graph_custom(context(), max_tensors, false);
  ggml_build_forward_expand(graph, result);
  const ggml_status status = engine(context(), graph);
  if (status != GGML_STATUS_SUCCESS) throw std::runtime_error(ggml_status_to_string(status));
  return values;
}

}  // namespace attest
