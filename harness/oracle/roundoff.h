#pragma once

#include "oracle/matrix.h"
#include "protocol/dtype.h"

namespace attest {

/// The constants of docs/error-model.md for one storage type.
struct Roundoff {
  DType dtype;
  double u;    ///< Unit roundoff of the storage type.
  double u32;  ///< Of the accumulators.
  double r;    ///< Relative variance of one rounding to the storage type.
  double t;    ///< Absolute variance of one underflow.

  explicit Roundoff(DType type) : dtype(type) {
    const auto pick = [&](double f64, double f32, double f16, double bf16) {
      return std::array{f64, f32, f16, bf16}[static_cast<size_t>(type)];
    };
    u = pick(0x1p-53, 0x1p-24, 0x1p-11, 0x1p-8);
    // In float64 the reference rounds as much as the kernel, which doubles the variance.
    u32 = type == DType::f64 ? u * std::sqrt(2.0) : 0x1p-24;
    r = square(u) / 3;
    t = square(pick(negligible, 0x1p-126, 0x1p-24, 0x1p-126)) / 4;
  }

  /// Relative variance of a sum of n terms: random error, plus the drift of matrix units that truncate.
  double acc(double n) const { return square(u32) * (n + square(n / 16)); }
  double rounding_error(double x) const { return round_to(dtype, x) - x; }

  /// Weights below this count as 0, so that their squares stay clear of float64's slow subnormals.
  static constexpr double negligible = 0x1p-400;
};

}  // namespace attest
