#pragma once

#include "triage/investigation.h"
#include "triage/session.h"

namespace attest {

/// What a lane's other failures have shown.
struct Clues {
  std::vector<Strings> polluters;
  std::vector<TextMap> settings;
  bool has_precedent = false;
};

/// The triage of one failure.
class Rerun {
 public:
  Rerun(const Result& failure, Strings predecessors, const LaneSpec& spec, const WorkerOptions& options,
        MemoryBudget& memory);

  /// Throws Interrupted or LaneUnavailable.
  void find_cause(const Clues& clues);
  /// Adds what it has found so far, and leaves the outcome alone. `recorded` is the lane as it was.
  void record_in(Result& failure, const Lane& recorded) const;

 private:
  std::vector<bool> fails_alone();
  Outcome outcome_after(const Subset& subset, const LaneSpec& spec);
  void find_settings(const Clues& clues);

  Case case_;
  Outcome seen_;
  Strings predecessors_;
  const LaneSpec& spec_;
  const WorkerOptions& options_;
  MemoryBudget& memory_;
  Lane lane_now_;
  Hello hello_;
  Result alone_;  ///< Its first rerun.
  Investigation found_;
};

}  // namespace attest
