#pragma once

#include "results/report.h"

namespace attest {

/// The cases that a failure's worker process ran before it, in order, repeats included. For a report without turns
/// it is the lane's earlier results back to a crash, which is exact only for --jobs 1.
Strings predecessors_of(const Report& report, const Result& failure);

}  // namespace attest
