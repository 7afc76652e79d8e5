#pragma once

#include <bit>
#include <cstdint>

// Loops that are compiled for several instruction sets, of which the processor's best is chosen at run time.
namespace attest {

enum class Simd { baseline, avx2, avx512 };

/// The best that this processor has. ATTEST_SIMD=baseline or avx2 lowers it.
Simd detect_simd();

inline Simd simd() {
  static const Simd level = detect_simd();
  return level;
}

namespace detail {

#if defined(__x86_64__) && !defined(__clang__)
#define ATTEST_AVX2 gnu::target("avx2,fma,bmi2")
#define ATTEST_AVX512 gnu::target("avx2,fma,bmi2,avx512f,avx512dq,avx512vl,avx512bw,prefer-vector-width=512")
#elif defined(__x86_64__)
#define ATTEST_AVX2 gnu::target("avx2,fma,bmi2")
#define ATTEST_AVX512 gnu::target("avx2,fma,bmi2,avx512f,avx512dq,avx512vl,avx512bw")
#else
#define ATTEST_AVX2
#define ATTEST_AVX512
#endif

template <class Work>
[[gnu::flatten, ATTEST_AVX2]] auto with_avx2(Work work) {
  return work();
}

template <class Work>
[[gnu::flatten, ATTEST_AVX512]] auto with_avx512(Work work) {
  return work();
}

}  // namespace detail

/// Runs `work`, which should capture by value: the compiler must assume that any store changes a reference's target.
template <class Work>
auto vectorised(Work work) {
  const Simd level = simd();
  return level == Simd::avx512 ? detail::with_avx512(work) : level == Simd::avx2 ? detail::with_avx2(work) : work();
}

/// Calls `step(i)` for each i below `count`. No step may depend on another.
template <class Step>
void for_each_index(int64_t count, Step step) {
  vectorised([=] {
#pragma omp simd
    for (int64_t i = 0; i < count; ++i) step(i);
  });
}

/// Likewise, and adds up what the steps return, in any order.
template <class Term>
double sum_over(int64_t count, Term term) {
  return vectorised([=] {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; ++i) sum += term(i);
    return sum;
  });
}

/// The largest magnitude among the terms; 0 if there is none, and NaN if one is.
template <class Term>
double largest_of(int64_t count, Term term) {
  // Such numbers are ordered as their bits are.
  return std::bit_cast<double>(vectorised([=] {
    int64_t largest = 0;
    for (int64_t i = 0; i < count; ++i) {
      const int64_t bits = std::bit_cast<int64_t>(static_cast<double>(term(i))) & INT64_MAX;
      largest = bits > largest ? bits : largest;
    }
    return largest;
  }));
}

}  // namespace attest
