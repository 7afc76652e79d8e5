#pragma once

#include "inputs/problem.h"

namespace attest {

/// Replaces k and v, and q under `q_quant`, by codes, and adds their scales. What that loses is no part of any test.
void quantise(Problem& problem);

/// One under which no output can pass e4m3's largest code. It needs the values before they are quantised.
double output_scale_for(const Problem& problem);

}  // namespace attest
