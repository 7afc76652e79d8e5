#pragma once

#include "model/result.h"
#include "oracle/expected.h"

namespace attest {

/// An element may be this many standard deviations off.
constexpr double max_z = 8;

/// Above this share of a bound, the terms that only loosen it are counted, so that a sound kernel is not reported as
/// nearly failing.
constexpr double refining_share = 0.75;

/// The modelled error of element `i`.
double sigma_of(const Expected& expected, size_t i);

/// Over the elements that are finite and are held to a value.
struct ErrorSums {
  double count = 0;
  double z2 = 0;
  double signed_z = 0;  ///< z · sign(reference)
  double error2 = 0;
  double value2 = 0;
};

/// Fills in the shares that follow from the sums.
void set_mean_shares(TensorCheck& check, DType dtype, const ErrorSums& sums, double distinct, double known_bias);

struct Comparison {
  TensorCheck check;
  int64_t stray_nonfinite = 0;  ///< Elements that are NaN or infinite where the reference is finite.
  int64_t lost_nonfinite = 0;   ///< The reverse.
  int64_t judged = 0;
  std::vector<size_t> wrong;  ///< The positions of all elements that fail by themselves.

  bool misplaces_nonfinite() const { return stray_nonfinite + lost_nonfinite > 0; }
  bool passes() const { return wrong.empty() && check.share() <= 1; }
};

/// The three tests of docs/error-model.md. `got` is in the order of `expected.value`. The terms that only loosen the
/// bound are costly, and are counted only if `refined`.
Comparison compare(const Expected& expected, std::span<const double> got, bool refined = false);

}  // namespace attest
