#pragma once

#include "cli/flags.h"

namespace attest {

/// The run's facts as of now.
RunInfo begin_run(const Invocation& invocation);

/// Runs the plan, showing progress.
Report execute(RunInfo run, const std::vector<PlannedCase>& plan, const std::vector<LaneSpec>& specs,
               const Rules& rules, const RunOptions& options);

}  // namespace attest
