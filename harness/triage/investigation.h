#pragma once

#include "model/cause.h"
#include "triage/minimize.h"

namespace attest {

/// What can be tried with a failing case or test. Each try has a fresh process.
struct Experiments {
  /// Runs it alone, once or more in a row, and says which of the runs failed.
  std::function<std::vector<bool>()> alone;
  /// Runs it after those of its predecessors.
  FailsWith after;
  size_t predecessors = 0;
  std::vector<Subset> suspects;  ///< Predecessors that have spoilt others, to try first.
  bool has_precedent = false;    ///< A failure of its kind has proved deterministic, so less evidence will do.
};

struct Investigation {
  std::optional<Cause> cause;
  Subset polluters;
  TriageRecord record;
};

/// Finds the cause. If an experiment throws, `found` is the best answer so far.
void investigate(const Experiments& experiments, Investigation& found);

}  // namespace attest
