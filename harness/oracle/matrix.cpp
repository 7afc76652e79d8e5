#include "oracle/matrix.h"

namespace attest {
namespace {

View<double> writable(Matrix& a) { return {a.values.data(), a.rows, a.columns, a.stride}; }

// Calls `use(factor, a, b)` with views in the narrowest type that both have.
template <class Use>
void with_views(const Matrix& a, const Matrix& b, Use use) {
  use(1, a.view(), b.view());
}

template <class Use>
void with_views(const Magnitudes& a, const Magnitudes& b, Use use) {
  if (a.narrow.empty() || b.narrow.empty()) return with_views(a.wide, b.wide, use);
  const auto view = [](const Magnitudes& m) {
    return View<const float>{m.narrow.data(), m.wide.rows, m.wide.columns, m.wide.stride};
  };
  use(a.unit * b.unit, view(a), view(b));
}

template <class Factor>
Matrix by_key(const Factor& a, const Factor& b, KeyRange keys) {
  Matrix result;
  with_views(a, b, [&](double factor, auto left, auto right) {
    result = Matrix(left.rows, keys.size());
    multiply(writable(result), Into::assign, factor, left, right.columns_from(keys.begin, keys.size()));
  });
  return result;
}

template <class Factor>
Matrix over_keys(const Factor& block, const Factor& b, KeyRange keys) {
  Matrix result;
  with_views(block, b, [&](double factor, auto left, auto right) {
    result = Matrix(left.rows, right.columns);
    multiply(writable(result), Into::assign, factor, left, right.rows_from(keys.begin, keys.size()));
  });
  return result;
}

template <class Factor>
void over_queries(Matrix& sum, const Factor& block, const Factor& b, KeyRange keys) {
  with_views(block, b, [&](double factor, auto left, auto right) {
    multiply(writable(sum).rows_from(keys.begin, keys.size()), Into::add, factor, left.transposed(), right);
  });
}

// The smallest value above 0, and the largest. Such numbers are ordered as their bits are, and 0 less 1 wraps around.
std::pair<double, double> range_of(View<const double> a) {
  return vectorised([=] {
    uint64_t low = ~uint64_t{0}, high = 0;
    for (int64_t i = 0; i < a.rows; ++i) {
      for (int64_t j = 0; j < a.columns; ++j) {
        const auto bits = std::bit_cast<uint64_t>(a.values[i * a.row_step + j]);
        low = bits - 1 < low ? bits - 1 : low;
        high = bits > high ? bits : high;
      }
    }
    return std::pair(std::bit_cast<double>(low + 1), std::bit_cast<double>(high));
  });
}

}  // namespace

Matrix Matrix::zeros(int64_t height, int64_t width) {
  Matrix result(height, width);
  std::ranges::fill(result.values, 0.0);
  return result;
}

Matrix squared(const Matrix& a) {
  return tabulate(a.rows, a.columns, [&](int64_t i) { return [row = a[i]](int64_t j) { return square(row[j]); }; });
}

Matrix transposed(const Matrix& a) {
  static constexpr int64_t tile = 8;  // A cache line of the result.
  Matrix result(a.columns, a.rows);
  vectorised([from = a.view(), to = writable(result)] {
    const int64_t whole = from.rows / tile * tile;
    for (int64_t first = 0; first < whole; first += tile) {
      for (int64_t j = 0; j < from.columns; ++j) {
#pragma omp simd
        for (int64_t i = 0; i < tile; ++i)
          to.values[j * to.row_step + first + i] = from.values[(first + i) * from.row_step + j];
      }
    }
    for (int64_t i = whole; i < from.rows; ++i) {
      for (int64_t j = 0; j < from.columns; ++j) to.values[j * to.row_step + i] = from.values[i * from.row_step + j];
    }
  });
  return result;
}

double sum_of_squares(std::span<const double> values) {
  return sum_over(std::ssize(values), [x = values.data()](int64_t i) { return square(x[i]); });
}

Magnitudes::Magnitudes(Matrix values) : wide(std::move(values)) {
  const auto [low, high] = range_of(wide.view());
  if (!(high > 0x1p-400 && high < 0x1p400 && low > high * 0x1p-110)) return;
  // Then each is between 2⁻⁶⁰ and 2⁵¹, and their products and sums are normal numbers.
  unit = std::ldexp(1.0, std::ilogb(high) - 50);
  narrow.resize(wide.values.size());
  vectorised([from = wide.view(), to = narrow.data(), scale = 1 / unit] {
    for (int64_t i = 0; i < from.rows; ++i) {
      for (int64_t j = i * from.row_step; j < i * from.row_step + from.columns; ++j)
        to[j] = static_cast<float>(from.values[j] * scale);
    }
  });
}

Matrix product_by_key(const Matrix& a, const Matrix& b, KeyRange keys) { return by_key(a, b, keys); }
Matrix product_by_key(const Magnitudes& a, const Magnitudes& b, KeyRange keys) { return by_key(a, b, keys); }
Matrix sum_over_keys(const Matrix& block, const Matrix& b, KeyRange keys) { return over_keys(block, b, keys); }
Matrix sum_over_keys(const Magnitudes& block, const Magnitudes& b, KeyRange keys) { return over_keys(block, b, keys); }

void add_over_queries(Matrix& sum, const Matrix& block, const Matrix& b, KeyRange keys) {
  over_queries(sum, block, b, keys);
}

void add_over_queries(Matrix& sum, const Magnitudes& block, const Magnitudes& b, KeyRange keys) {
  over_queries(sum, block, b, keys);
}

}  // namespace attest
