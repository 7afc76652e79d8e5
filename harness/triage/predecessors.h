#pragma once

#include "results/report.h"

namespace attest {

/// The cases that a failure's worker process ran before it, in order, repeats included.
Strings predecessors_of(const Report& report, const Result& failure);

}  // namespace attest
