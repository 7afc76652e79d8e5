#pragma once

#include <set>

#include "protocol/enum_names.h"

namespace attest {

/// Roundings that some sound kernels add on purpose. Each widens the bound by a derived term, for lanes that declare
/// it.
enum class PrecisionClass { tf32, prescaled_q, stored_scores, stored_accumulators, fast_tanh, f16_accumulator };
constexpr auto enum_names(PrecisionClass) {
  return name_list("tf32", "prescaled_q", "stored_scores", "stored_accumulators", "fast_tanh", "f16_accumulator");
}

using Precision = std::set<PrecisionClass>;

}  // namespace attest
