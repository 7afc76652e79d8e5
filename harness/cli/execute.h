#pragma once

#include "cli/flags.h"
#include "plan/fuzz.h"

namespace attest {

/// The run's facts as of now.
RunInfo begin_run(const Invocation& invocation);

/// `run`, with the limits that a rerun needs.
RunInfo with_timeouts(RunInfo run, const WorkerOptions& options);

/// Further cases to draw once the plan is done.
struct Fuzzing {
  std::optional<Fuzzer> fuzzer;
  double seconds = 0;
};

/// Runs the plan for the rounds and in the order that `run` gives, showing progress. The plan may repeat an id.
Report execute(RunInfo run, const std::vector<PlannedCase>& plan, const std::vector<LaneSpec>& specs,
               const Rules& rules, const RunOptions& options, Fuzzing fuzzing = {});

}  // namespace attest
