#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "protocol/dtype.h"
#include "system/buffer.h"

namespace attest {

/// Batch, head, row, column.
using Index = std::array<int64_t, 4>;
using Storage = Buffer<std::byte>;

/// What the bytes that belong to no element hold. By default it is the type's NaN.
using Filler = std::optional<std::byte>;
constexpr int64_t guard_bytes = 256;

constexpr int64_t element_count(const Index& shape) { return shape[0] * shape[1] * shape[2] * shape[3]; }

/// Of sizes, each counted as 1 at least. It is a double because it can overflow.
double size_product(auto... sizes) { return (1.0 * ... * static_cast<double>(std::max<int64_t>(sizes, 1))); }

/// Hands `loop` the type as a constant, so that the conversion is chosen outside the loop.
template <size_t row = 0, class Loop>
void with_constant(DType dtype, Loop loop) {
  if constexpr (row < std::size(dtype_table)) {
    if (dtype == dtype_table[row].value) return loop([] { return dtype_table[row].value; });
    with_constant<row + 1>(dtype, loop);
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
  static Tensor strided(DType dtype, const Index& shape, const Index& strides, int64_t offset = 0, Filler filler = {});
  static Tensor contiguous(DType dtype, const Index& shape);
  /// With no gaps, and poison in the guard band alone. The caller must write every element.
  static Tensor unwritten(DType dtype, const Index& shape, const std::array<int, 4>& order = {0, 1, 2, 3},
                          Filler filler = {});
  static Tensor filled(DType dtype, const Index& shape, double value);

  std::byte* address(const Index& at) const {
    const int64_t element = offset + at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2] + at[3] * strides[3];
    return storage->data() + element * size_of(dtype);
  }
  double at(const Index& index) const { return load(dtype, address(index)); }
  void read_row(int64_t batch, int64_t head, int64_t row, std::span<double> values) const;
  void write_row(int64_t batch, int64_t head, int64_t row, std::span<const double> values) const;

  /// Sets the row at `to` to that of `source` at `from`.
  void copy_row(const Index& to, const Tensor& source, const Index& from) const;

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

/// Gets a batch, a head, a row, and room for its values.
using RowVisitor = std::function<void(int64_t, int64_t, int64_t, std::span<double>)>;

/// Visits each row, on all cores if the shape is huge.
void visit_rows_at_once(const Index& shape, const RowVisitor& visit);

/// As fill_rows(), on all cores if the tensor is huge. No two of its elements may share memory.
void fill_distinct_rows(const Tensor& tensor, const RowVisitor& make);

}  // namespace attest
