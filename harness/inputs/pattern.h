#pragma once

#include "inputs/problem.h"

namespace attest {

/// A value that would dominate a result if a kernel read it by mistake.
constexpr double bait_value = 1000;

/// Fills the allocated q, k, v and grad_out with the case's pattern. The mask must be filled already.
void fill_inputs(const Problem& problem);

}  // namespace attest
