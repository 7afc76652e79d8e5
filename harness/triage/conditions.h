#pragma once

#include "triage/lane_experiments.h"

namespace attest {

/// Sorts one lane's failures by cause: it finds by experiment the condition of the first that has none, and gives that
/// to all like it that meet it. Failures that do not follow from their case get none. Throws as a Session does.
void find_conditions(const std::vector<Result*>& failures, const LaneSpec& spec, const WorkerOptions& options,
                     const Rules& rules);

}  // namespace attest
