#include "call/request.h"

namespace attest {

TensorRef Operand::view() const {
  TensorRef ref{tensor.dtype, {}, {}, tensor.offset, 0, hole_bytes() + std::ssize(*tensor.storage)};
  const int64_t outer = form.front() == outer_batch && tensor.shape[0] > 0 && tensor.shape[0] % 2 == 0 ? 2 : 1;
  const int64_t inner = (untouched_pages + tensor.shape[0]) / outer;
  for (const int dimension : form) {
    ref.shape.push_back(dimension == outer_batch ? outer : dimension == 0 ? inner : tensor.shape[dimension]);
    ref.strides.push_back(dimension == outer_batch ? inner * tensor.strides[0] : tensor.strides[dimension]);
  }
  return ref;
}

Outputs Request::output_tensors() const {
  Outputs tensors;
  for (const auto& [name, operand] : outputs) tensors[name] = operand.tensor;
  return tensors;
}

Operand vector_of(DType dtype, const std::vector<double>& values) {
  const Tensor tensor = Tensor::contiguous(dtype, {1, 1, 1, std::ssize(values)});
  tensor.write_row(0, 0, 0, values);
  return {tensor, {3}};
}

}  // namespace attest
