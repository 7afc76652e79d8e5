#pragma once

#include "cli/flags.h"
#include "plan/fuzz.h"

namespace attest {

/// The run's facts as of now.
RunInfo begin_run(const Invocation& invocation);

/// `run`, with the limits that a rerun needs.
RunInfo with_timeouts(RunInfo run, const WorkerOptions& options);

/// What `run` does beyond the plan as it is written.
struct Extras {
  std::optional<Selection> to_move;  ///< If set, the plan is made again from it, in each lane's domain.
  std::optional<Fuzzer> fuzzer;      ///< Draws further cases once the plan is done.
  bool fuzzer_moves = false;
  double fuzz_seconds = 0;

  // What came of that.
  bool has_moved = false;
  size_t drawn = 0;
};

/// Runs the plan for the rounds and in the order that `run` gives, showing progress. The plan may repeat an id.
Report execute(RunInfo run, const std::vector<PlannedCase>& plan, const std::vector<LaneSpec>& specs,
               const Rules& rules, const RunOptions& options, Extras& extras);
Report execute(RunInfo run, const std::vector<PlannedCase>& plan, const std::vector<LaneSpec>& specs,
               const Rules& rules, const RunOptions& options);

}  // namespace attest
