#include "inputs/tensor.h"

namespace attest {
namespace {

// Hands `loop` the type as a constant, so that the conversion is chosen outside the loop.
template <class Loop>
void with_constant(DType dtype, Loop loop) {
  switch (dtype) {
    case DType::f32:
      return loop([] { return DType::f32; });
    case DType::f16:
      return loop([] { return DType::f16; });
    case DType::bf16:
      return loop([] { return DType::bf16; });
    default:
      return loop([dtype] { return dtype; });
  }
}

}  // namespace

Tensor Tensor::strided(DType dtype, const Index& shape, const Index& strides, int64_t offset) {
  int64_t span = offset + 1;
  for (size_t i = 0; i < 4; ++i) span += std::max<int64_t>(shape[i] - 1, 0) * strides[i];
  const int64_t bytes = (span * size_of(dtype) + 2 * guard_bytes - 1) / guard_bytes * guard_bytes;
  return {dtype, shape, strides, offset, std::make_shared<Storage>(bytes, poison)};
}

Tensor Tensor::contiguous(DType dtype, const Index& shape) {
  Index strides = {0, 0, 0, 1};
  for (size_t i = 3; i > 0; --i) strides[i - 1] = strides[i] * std::max<int64_t>(shape[i], 1);
  return strided(dtype, shape, strides);
}

void Tensor::read_row(int64_t batch, int64_t head, int64_t row, std::span<double> values) const {
  const std::byte* first = address({batch, head, row, 0});
  const int64_t step = strides[3] * size_of(dtype);
  with_constant(dtype, [&](auto type) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = load(type(), first + i * step);
  });
}

void Tensor::write_row(int64_t batch, int64_t head, int64_t row, std::span<const double> values) const {
  std::byte* first = address({batch, head, row, 0});
  const int64_t step = strides[3] * size_of(dtype);
  with_constant(dtype, [&](auto type) {
    for (size_t i = 0; i < values.size(); ++i) store(type(), first + i * step, values[i]);
  });
}

Tensor Tensor::expanded(const Index& wider) const {
  Tensor view = *this;
  for (size_t i = 0; i < 4; ++i) view.strides[i] = shape[i] == wider[i] ? strides[i] : 0;
  view.shape = wider;
  return view;
}

}  // namespace attest
