#pragma once

#include <cstdint>
#include <span>

// The inner loops that a compiler does not vectorise well by itself. No BLAS is used: it would be shared with the
// kernels under test, and would keep the program from being one portable file.
namespace attest {

template <class T>
struct View {
  T* values = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t row_step = 0;
  int64_t column_step = 1;

  View transposed() const { return {values, columns, rows, column_step, row_step}; }
  View rows_from(int64_t first, int64_t count) const {
    // An empty matrix has no storage to point into.
    return {values == nullptr ? nullptr : values + first * row_step, count, columns, row_step, column_step};
  }
  View columns_from(int64_t first, int64_t count) const { return transposed().rows_from(first, count).transposed(); }
};

enum class Into { assign, add };

/// sum = factor · a @ b, or +=. Only `a` may be transposed.
void multiply(View<double> sum, Into into, double factor, View<const double> a, View<const double> b);
void multiply(View<double> sum, Into into, double factor, View<const float> a, View<const float> b);

/// Sets each x to exp(x − top), or to 0 if that is below e⁻²⁷⁰, and returns the sum.
double exponentiate(std::span<double> values, double top);

}  // namespace attest
