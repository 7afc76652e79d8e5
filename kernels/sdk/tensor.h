#pragma once

#include <functional>

#include "protocol/messages.h"

namespace attest {

/// A tensor in host memory.
struct HostTensor : TensorRef {
  std::byte* data = nullptr;  ///< Its first element.

  std::byte* address(std::initializer_list<int64_t> index) const {
    int64_t element = 0;
    for (size_t i = 0; i < index.size(); ++i) element += index.begin()[i] * strides[i];
    return data + element * size_of(dtype);
  }
  double at(std::initializer_list<int64_t> index) const { return load(dtype, address(index)); }
  void set(std::initializer_list<int64_t> index, double value) const { store(dtype, address(index), value); }

  bool is_dense() const;
  HostTensor transposed(size_t a, size_t b) const;
  /// With leading dimensions of size 1.
  HostTensor with_rank(size_t rank) const;
};

Shape dense_strides(const Shape& shape);

/// These two are for rank 4.
void for_each_index(const Shape& shape, const std::function<void(int64_t, int64_t, int64_t, int64_t)>& visit);
/// Rounds to the type of `to`. Throws std::invalid_argument if the shapes differ.
void copy_elements(const HostTensor& from, const HostTensor& to);

}  // namespace attest
