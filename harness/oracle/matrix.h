#pragma once

#include "inputs/geometry.h"
#include "oracle/arithmetic.h"
#include "system/buffer.h"
#include "system/simd.h"

namespace attest {

/// Row-major float64, unset when made.
struct Matrix {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t stride = 0;
  Buffer<double> values;

  Matrix() = default;
  /// Long rows start at a cache line, and never a multiple of 1,024 bytes apart: they would evict each other.
  Matrix(int64_t height, int64_t width)
      : rows(height), columns(width), stride(width <= 128 ? width : (width + 7) / 8 * 8 | 8), values(height * stride) {}
  static Matrix zeros(int64_t height, int64_t width);

  bool empty() const { return values.empty(); }
  double& operator()(int64_t i, int64_t j) { return values[i * stride + j]; }
  double operator()(int64_t i, int64_t j) const { return values[i * stride + j]; }
  double* operator[](int64_t i) { return values.data() + i * stride; }
  const double* operator[](int64_t i) const { return values.data() + i * stride; }
  std::span<double> row(int64_t i) { return {(*this)[i], static_cast<size_t>(columns)}; }
  std::span<const double> row(int64_t i) const { return {(*this)[i], static_cast<size_t>(columns)}; }
  View<const double> view() const { return {values.data(), rows, columns, stride}; }
};

/// The matrix whose row i is made by `row_maker(i)`, a function of the column.
template <class RowMaker>
Matrix tabulate(int64_t rows, int64_t columns, RowMaker row_maker) {
  Matrix result(rows, columns);
  for (int64_t i = 0; i < rows; ++i) {
    for_each_index(columns, [row = result[i], element = row_maker(i)](int64_t j) { row[j] = element(j); });
  }
  return result;
}

constexpr double square(double x) { return x * x; }

Matrix squared(const Matrix& a);
Matrix transposed(const Matrix& a);
double sum_of_squares(std::span<const double> values);

/// A factor of a variance, so nowhere negative. No sum of such terms cancels, and float32 is enough for it unless it
/// would underflow: there is a scaled float32 copy if the values span less than 2¹¹⁰.
struct Magnitudes {
  Matrix wide;
  Buffer<float> narrow;
  double unit = 1;  ///< What 1 stands for in `narrow`.

  Magnitudes() = default;
  explicit Magnitudes(Matrix values);
};

// The three products of attention. `keys` chooses among all keys those that a block has columns for.

/// a @ b[:, keys]
Matrix product_by_key(const Matrix& a, const Matrix& b, KeyRange keys);
Matrix product_by_key(const Magnitudes& a, const Magnitudes& b, KeyRange keys);
/// block @ b[keys]
Matrix sum_over_keys(const Matrix& block, const Matrix& b, KeyRange keys);
Matrix sum_over_keys(const Magnitudes& block, const Magnitudes& b, KeyRange keys);
/// sum[keys] += blockᵀ @ b
void add_over_queries(Matrix& sum, const Matrix& block, const Matrix& b, KeyRange keys);
void add_over_queries(Matrix& sum, const Magnitudes& block, const Magnitudes& b, KeyRange keys);

}  // namespace attest
