#pragma once

#include "model/result.h"
#include "oracle/reference.h"

namespace attest {

struct Comparison {
  TensorCheck check;
  int64_t wrongly_finite_or_not = 0;  ///< Elements that are non-finite where the reference is finite, or the reverse.
  int64_t beyond_bound = 0;
  int64_t judged = 0;

  bool passes() const { return wrongly_finite_or_not == 0 && check.share() <= 1; }
};

/// The three tests of docs/error-model.md. `got` is in the order of `expected.value`.
Comparison compare(const Expected& expected, std::span<const double> got);

}  // namespace attest
