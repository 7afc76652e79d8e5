#include "sdk/tensor.h"

namespace attest {

bool HostTensor::is_dense() const {
  const Shape dense = dense_strides(shape);
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] > 1 && strides[i] != dense[i]) return std::ranges::count(shape, 0) > 0;
  }
  return true;
}

HostTensor HostTensor::transposed(size_t a, size_t b) const {
  HostTensor view = *this;
  std::swap(view.shape.at(a), view.shape.at(b));
  std::swap(view.strides.at(a), view.strides.at(b));
  return view;
}

HostTensor HostTensor::with_rank(size_t rank) const {
  if (shape.size() > rank) throw std::invalid_argument("a tensor has too many dimensions");
  HostTensor view = *this;
  view.shape.insert(view.shape.begin(), rank - shape.size(), 1);
  view.strides.insert(view.strides.begin(), rank - shape.size(), 0);
  return view;
}

Shape dense_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t i = shape.size(); i-- > 1;) strides[i - 1] = strides[i] * shape[i];
  return strides;
}

void for_each_index(const Shape& shape, const std::function<void(int64_t, int64_t, int64_t, int64_t)>& visit) {
  for (int64_t b = 0; b < shape.at(0); ++b) {
    for (int64_t h = 0; h < shape.at(1); ++h) {
      for (int64_t s = 0; s < shape.at(2); ++s) {
        for (int64_t d = 0; d < shape.at(3); ++d) visit(b, h, s, d);
      }
    }
  }
}

void copy_elements(const HostTensor& from, const HostTensor& to) {
  if (from.shape != to.shape) throw std::invalid_argument("cannot copy between tensors of different shapes");
  for_each_index(from.shape,
                 [&](int64_t b, int64_t h, int64_t s, int64_t d) { to.set({b, h, s, d}, from.at({b, h, s, d})); });
}

}  // namespace attest
