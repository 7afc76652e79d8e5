#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace attest {

/// Row-major float64, zero when made.
struct Matrix {
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<double> values;

  Matrix() = default;
  Matrix(int64_t height, int64_t width) : rows(height), columns(width), values(height * width) {}

  double& operator()(int64_t i, int64_t j) { return values[i * columns + j]; }
  double operator()(int64_t i, int64_t j) const { return values[i * columns + j]; }
  std::span<double> row(int64_t i) { return {values.data() + i * columns, static_cast<size_t>(columns)}; }
  std::span<const double> row(int64_t i) const { return {values.data() + i * columns, static_cast<size_t>(columns)}; }
};

/// The matrix of `element(i, j)`.
template <class Element>
Matrix tabulate(int64_t rows, int64_t columns, Element element) {
  Matrix result(rows, columns);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) result(i, j) = element(i, j);
  }
  return result;
}

constexpr double square(double x) { return x * x; }

Matrix squared(Matrix a);
Matrix transposed(const Matrix& a);
double sum_of_squares(std::span<const double> values);

/// a @ b
Matrix product(const Matrix& a, const Matrix& b);
/// sum += aᵀ @ b
void add_transposed_product(Matrix& sum, const Matrix& a, const Matrix& b);

}  // namespace attest
