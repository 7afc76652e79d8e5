#include "tensors.h"

#include <ATen/ops/from_blob.h>

namespace attest {
namespace {

const std::map<DType, at::ScalarType> scalar_types = {{DType::f64, at::kDouble},   {DType::f32, at::kFloat},
                                                      {DType::f16, at::kHalf},     {DType::bf16, at::kBFloat16},
                                                      {DType::boolean, at::kBool}, {DType::i32, at::kInt}};

at::Tensor view(const at::Tensor& region, const TensorRef& ref) {
  const at::Tensor storage =
      at::from_blob(region.data_ptr<uint8_t>() + ref.storage_start, {ref.storage_bytes / size_of(ref.dtype)},
                    region.options().dtype(scalar_types.at(ref.dtype)));
  return storage.as_strided(ref.shape, ref.strides, ref.offset).detach();
}

std::string type_name(at::ScalarType type) {
  for (const auto& [dtype, scalar_type] : scalar_types) {
    if (scalar_type == type) return name_of(dtype);
  }
  return c10::toString(type);
}

}  // namespace

Tensors::Tensors(Task& task, c10::Device device)
    : task_(task),
      host_(at::from_blob(task.arena, {task.call.arena_bytes}, at::kByte)),
      region_(host_.narrow(0, 0, task.call.input_bytes).to(device)) {}

at::Tensor Tensors::input(const std::string& name) const { return view(region_, task_.call.inputs.at(name)); }

void Tensors::return_inputs() {
  if (!region_.is_cpu()) host_.narrow(0, 0, task_.call.input_bytes).copy_(region_);
}

void Tensors::deliver(const std::string& name, const at::Tensor& result) {
  if (!result.defined()) return;
  const TensorRef& wanted = task_.call.outputs.at(name);
  const Produced& produced = task_.reply.outputs[name] = {type_name(result.scalar_type()), result.sizes().vec()};
  if (produced.dtype == name_of(wanted.dtype) && produced.shape == wanted.shape)
    view(host_, wanted).copy_(result.detach());
}

}  // namespace attest
