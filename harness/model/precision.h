#pragma once

#include <set>

#include "base/named_enum.h"

namespace attest {

/// Roundings that some sound kernels add on purpose. Each widens the bound by a derived term, for lanes that declare
/// it.
BOOST_DEFINE_ENUM_CLASS(PrecisionClass, tf32, prescaled_q, stored_scores, stored_accumulators, fast_tanh,
                        f16_accumulator, requantised_q, fp8_weights, rounded_scales, int8_qk, f32_softmax);

using Precision = std::set<PrecisionClass>;

}  // namespace attest
