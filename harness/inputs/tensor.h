#pragma once

#include <functional>
#include <memory>
#include <span>

#include "protocol/dtype.h"
#include "system/buffer.h"

namespace attest {

/// Batch, head, row, column.
using Index = std::array<int64_t, 4>;
using Storage = Buffer<std::byte>;

/// Bytes that belong to no element hold this, which is a NaN in every floating-point type.
constexpr std::byte poison{0xff};
constexpr int64_t guard_bytes = 256;

constexpr int64_t element_count(const Index& shape) { return shape[0] * shape[1] * shape[2] * shape[3]; }

/// Hands `loop` the type as a constant, so that the conversion is chosen outside the loop.
template <class Loop>
void with_constant(DType dtype, Loop loop) {
  switch (dtype) {
    case DType::f32:
      return loop([] { return DType::f32; });
    case DType::f16:
      return loop([] { return DType::f16; });
    case DType::bf16:
      return loop([] { return DType::bf16; });
    case DType::boolean:
      return loop([] { return DType::boolean; });
    case DType::f64:
      return loop([] { return DType::f64; });
    default:
      return loop([] { return DType::i32; });
  }
}

/// Dense strides for a buffer of `sizes`, with the dimensions in `order` from outermost to innermost.
Index strides_of(const Index& sizes, const std::array<int, 4>& order = {0, 1, 2, 3}, int64_t innermost = 1);

/// A strided view. Copies share the storage.
struct Tensor {
  DType dtype = DType::f32;
  Index shape{};
  Index strides{};
  int64_t offset = 0;
  std::shared_ptr<Storage> storage;

  /// A view of new, poisoned storage that ends in a guard band.
  static Tensor strided(DType dtype, const Index& shape, const Index& strides, int64_t offset = 0,
                        std::byte filler = poison);
  static Tensor contiguous(DType dtype, const Index& shape);
  static Tensor filled(DType dtype, const Index& shape, double value);

  std::byte* address(const Index& at) const {
    const int64_t element = offset + at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2] + at[3] * strides[3];
    return storage->data() + element * size_of(dtype);
  }
  double at(const Index& index) const { return load(dtype, address(index)); }
  void read_row(int64_t batch, int64_t head, int64_t row, std::span<double> values) const;
  void write_row(int64_t batch, int64_t head, int64_t row, std::span<const double> values) const;

  /// Repeats the dimensions of size 1, with stride 0.
  Tensor expanded(const Index& wider) const;
  Tensor first_rows(int64_t count) const {
    return {dtype, {shape[0], shape[1], count, shape[3]}, strides, offset, storage};
  }
};

/// Calls `visit(batch, head, row)` for each row.
template <class Visit>
void for_each_row(const Index& shape, Visit visit) {
  for (int64_t b = 0; b < shape[0]; ++b) {
    for (int64_t h = 0; h < shape[1]; ++h) {
      for (int64_t s = 0; s < shape[2]; ++s) visit(b, h, s);
    }
  }
}

/// Sets each row to what `make(batch, head, row, values)` leaves in `values`.
template <class Make>
void fill_rows(const Tensor& tensor, Make make) {
  std::vector<double> values(tensor.shape[3]);
  for_each_row(tensor.shape, [&](int64_t b, int64_t h, int64_t s) {
    make(b, h, s, std::span(values));
    tensor.write_row(b, h, s, values);
  });
}

/// The same on all cores if the tensor is huge. No two of its elements may share memory.
void fill_distinct_rows(const Tensor& tensor,
                        const std::function<void(int64_t, int64_t, int64_t, std::span<double>)>& make);

}  // namespace attest
