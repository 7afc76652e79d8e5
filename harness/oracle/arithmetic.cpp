#include "oracle/arithmetic.h"

#include <algorithm>

#include "system/simd.h"

// Highway compiles this file once for each instruction set. simd() chooses among them, so that its library, which
// is not static, is not needed.
#define HWY_HEADER_ONLY
#define HWY_DISABLE_PCLMUL_AES
#ifdef __x86_64__
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE2))
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_ALL_SVE | HWY_RVV)
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "oracle/arithmetic.cpp"
#include <hwy/foreach_target.h>
// After it.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace attest::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> doubles;
constexpr int64_t double_lanes = hn::MaxLanes(doubles);

template <class T>
struct Product {
  View<double> sum;
  Into into;
  double factor;
  View<const T> a, b;
};

HWY_INLINE void deposit(hn::Vec<decltype(doubles)> part, Into into, double factor, double* at, int64_t count) {
  if (count >= double_lanes) {
    const auto before = into == Into::add ? hn::LoadU(doubles, at) : hn::Zero(doubles);
    hn::StoreU(hn::MulAdd(part, hn::Set(doubles, factor), before), doubles, at);
  } else if (count > 0) {
    const auto before = into == Into::add ? hn::LoadN(doubles, at, count) : hn::Zero(doubles);
    hn::StoreN(hn::MulAdd(part, hn::Set(doubles, factor), before), doubles, at, count);
  }
}

HWY_INLINE void deposit(hn::Vec<hn::ScalableTag<float>> part, Into into, double factor, double* at, int64_t count) {
  deposit(hn::PromoteLowerTo(doubles, part), into, factor, at, count);
  deposit(hn::PromoteUpperTo(doubles, part), into, factor, at + double_lanes, count - double_lanes);
}

// Holds Rows x Vectors of the sum in registers. A tile of one vector may be partly past the last column.
template <int Rows, int Vectors, class T>
HWY_INLINE void multiply_tile(const Product<T>& product, int64_t row, int64_t column) {
  constexpr hn::ScalableTag<T> tag;
  constexpr int64_t lanes = hn::MaxLanes(tag);
  const int64_t count = Vectors == 1 ? std::min(lanes, product.sum.columns - column) : lanes;
  const int64_t a_step = product.a.row_step;
  const T *a = product.a.values + row * a_step, *b = product.b.values + column;
  hn::Vec<decltype(tag)> tile[Rows][Vectors], right[Vectors];
#pragma GCC unroll 24
  for (int i = 0; i < Rows * Vectors; ++i) tile[i / Vectors][i % Vectors] = hn::Zero(tag);
  for (int64_t k = 0; k < product.b.rows; ++k, a += product.a.column_step, b += product.b.row_step) {
#pragma GCC unroll 4
    for (int j = 0; j < Vectors; ++j)
      right[j] = Vectors == 1 ? hn::LoadN(tag, b, count) : hn::LoadU(tag, b + j * lanes);
#pragma GCC unroll 6
    for (int i = 0; i < Rows; ++i) {
      const auto left = hn::Set(tag, a[i * a_step]);
#pragma GCC unroll 4
      for (int j = 0; j < Vectors; ++j) tile[i][j] = hn::MulAdd(left, right[j], tile[i][j]);
    }
  }
  const auto [sum, into, factor, unused_a, unused_b] = product;
#pragma GCC unroll 24
  for (int i = 0; i < Rows * Vectors; ++i) {
    deposit(tile[i / Vectors][i % Vectors], into, factor,
            sum.values + (row + i / Vectors) * sum.row_step + column + i % Vectors * lanes, count);
  }
}

template <int Vectors, class T>
void multiply_strip(const Product<T>& product, int64_t column) {
  int64_t row = 0;
  for (; row + 6 <= product.sum.rows; row += 6) multiply_tile<6, Vectors>(product, row, column);
  for (; row + 2 <= product.sum.rows; row += 2) multiply_tile<2, Vectors>(product, row, column);
  if (row < product.sum.rows) multiply_tile<1, Vectors>(product, row, column);
}

template <class T>
void multiply_panels(View<double> sum, Into into, double factor, View<const T> a, View<const T> b) {
  constexpr int64_t panel = 128;  // Rows of b that stay in cache.
  constexpr int64_t lanes = hn::MaxLanes(hn::ScalableTag<T>());
  constexpr int widest = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE2 ? 2 : 4;  // They have 16 registers, not 32.
  for (int64_t row = 0; b.rows == 0 && into == Into::assign && row < sum.rows; ++row)
    std::fill_n(sum.rows_from(row, 1).values, sum.columns, 0.0);
  for (int64_t first = 0; first < b.rows; first += panel) {
    const int64_t inner = std::min(panel, b.rows - first);
    const Product<T> product{sum, first == 0 ? into : Into::add, factor, a.columns_from(first, inner),
                             b.rows_from(first, inner)};
    int64_t column = 0;
    for (; column + widest * lanes <= sum.columns; column += widest * lanes) multiply_strip<widest>(product, column);
    for (; column + 2 * lanes <= sum.columns; column += 2 * lanes) multiply_strip<2>(product, column);
    for (; column < sum.columns; column += lanes) multiply_strip<1>(product, column);
  }
}

double exponentiate_lanes(std::span<double> values, double top) {
  const auto floor = hn::Set(doubles, -270), shift = hn::Set(doubles, top);
  const auto weight = [&](auto score) HWY_ATTR {
    const auto x = hn::Sub(score, shift);
    return hn::IfThenZeroElse(hn::Lt(x, floor), hn::Exp(doubles, hn::Max(x, floor)));
  };
  auto sum = hn::Zero(doubles);
  double* at = values.data();
  size_t left = values.size();
  for (; left >= double_lanes; left -= double_lanes, at += double_lanes) {
    const auto weights = weight(hn::LoadU(doubles, at));
    hn::StoreU(weights, doubles, at);
    sum = hn::Add(sum, weights);
  }
  const auto last = weight(hn::LoadNOr(hn::Neg(hn::Inf(doubles)), doubles, at, left));
  hn::StoreN(last, doubles, at, left);
  return hn::ReduceSum(doubles, hn::Add(sum, last));
}

}  // namespace attest::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#ifdef __x86_64__
#define ATTEST_BEST(name) \
  (simd() == Simd::avx512 ? N_AVX3::name : simd() == Simd::avx2 ? N_AVX2::name : HWY_STATIC_DISPATCH(name))
#else
#define ATTEST_BEST(name) HWY_STATIC_DISPATCH(name)
#endif

namespace attest {

void multiply(View<double> sum, Into into, double factor, View<const double> a, View<const double> b) {
  ATTEST_BEST(multiply_panels<double>)(sum, into, factor, a, b);
}

void multiply(View<double> sum, Into into, double factor, View<const float> a, View<const float> b) {
  ATTEST_BEST(multiply_panels<float>)(sum, into, factor, a, b);
}

double exponentiate(std::span<double> values, double top) { return ATTEST_BEST(exponentiate_lanes)(values, top); }

}  // namespace attest
#endif
