#pragma once

#include "inputs/problem.h"

namespace attest {

/// What one output should be, element by element in row-major order.
struct Expected {
  std::string name;
  DType dtype = DType::f32;
  Index shape{};
  std::vector<double> value;
  std::vector<double> variance;
  /// Errors that can be computed because equal values round alike; one array per cause. Empty unless asked for.
  std::vector<std::vector<double>> coherent;
  double drift = 0;  ///< Relative bias of a truncating accumulator.
};

using Reference = std::vector<Expected>;

/// The float64 result and its modelled error. It works on a few query rows at a time, so memory does not grow with
/// q_len × kv_len.
Reference compute_reference(const Problem& problem, bool with_coherent);

}  // namespace attest
