#include "oracle/matrix.h"

#include <algorithm>
#include <cstring>

namespace attest {
namespace {

using Four = double __attribute__((vector_size(32)));

/// The left factor, which may be read transposed.
struct Factor {
  const double* values;
  int64_t row_step;
  int64_t inner_step;
};

// Holds a Rows x 8 tile of the sum in registers.
template <int Rows>
[[gnu::always_inline]] inline void add_tile(double* sum, Factor a, const double* b, int64_t width, int64_t inner) {
  Four tile[Rows][2] = {};
  for (int64_t k = 0; k < inner; ++k) {
    Four left, right;
    std::memcpy(&left, b + k * width, sizeof left);
    std::memcpy(&right, b + k * width + 4, sizeof right);
#pragma GCC unroll 4
    for (int i = 0; i < Rows; ++i) {
      const double factor = a.values[i * a.row_step + k * a.inner_step];
      tile[i][0] += factor * left;
      tile[i][1] += factor * right;
    }
  }
  for (int i = 0; i < Rows; ++i) {
    for (int j = 0; j < 8; ++j) sum[i * width + j] += tile[i][j / 4][j % 4];
  }
}

// A BLAS would be shared with the kernels under test, and would keep the program from being one portable file.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
[[gnu::target_clones("arch=x86-64-v3", "default")]]
#endif
void add_product(Matrix& sum, Factor a, const Matrix& b) {
  constexpr int64_t panel = 128;  // Rows of b that stay in cache.
  const int64_t width = b.columns, tiled = width / 8 * 8;
  for (int64_t first = 0; first < b.rows; first += panel) {
    const int64_t inner = std::min(panel, b.rows - first);
    const auto rows_from = [&](int64_t i) {
      return Factor{a.values + i * a.row_step + first * a.inner_step, a.row_step, a.inner_step};
    };
    for (int64_t j = 0; j < tiled; j += 8) {
      const double* column = b.values.data() + first * width + j;
      int64_t i = 0;
      for (; i + 4 <= sum.rows; i += 4) add_tile<4>(&sum(i, j), rows_from(i), column, width, inner);
      for (; i < sum.rows; ++i) add_tile<1>(&sum(i, j), rows_from(i), column, width, inner);
    }
    for (int64_t j = tiled; j < width; ++j) {
      for (int64_t i = 0; i < sum.rows; ++i) {
        double total = 0;
        for (int64_t k = 0; k < inner; ++k) total += rows_from(i).values[k * a.inner_step] * b(first + k, j);
        sum(i, j) += total;
      }
    }
  }
}

}  // namespace

Matrix squared(Matrix a) {
  for (double& value : a.values) value *= value;
  return a;
}

Matrix transposed(const Matrix& a) {
  return tabulate(a.columns, a.rows, [&](int64_t i, int64_t j) { return a(j, i); });
}

double sum_of_squares(std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += value * value;
  return sum;
}

Matrix product(const Matrix& a, const Matrix& b) {
  Matrix result(a.rows, b.columns);
  add_product(result, {a.values.data(), a.columns, 1}, b);
  return result;
}

void add_transposed_product(Matrix& sum, const Matrix& a, const Matrix& b) {
  add_product(sum, {a.values.data(), 1, a.columns}, b);
}

}  // namespace attest
