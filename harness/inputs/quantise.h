#pragma once

#include "inputs/problem.h"

namespace attest {

/// Replaces k and v, and q under `q_quant`, by codes, and adds their scales. What that loses is no part of any test.
void quantise(Problem& problem);

}  // namespace attest
