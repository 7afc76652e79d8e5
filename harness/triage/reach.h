#pragma once

#include "expr/condition.h"
#include "triage/laboratory.h"

namespace attest {

/// How far a fault reaches.
struct Reach {
  Condition when;
  std::string indirectly;        ///< If not empty, the condition of other cases that make a call which meets `when`.
  std::vector<Result> failures;  ///< Of the experiments, without those that another fault explains.
  Case smallest;
  std::vector<Case> passes;   ///< Those that meet the condition.
  size_t fresh_cases = 0;     ///< Those that met the condition and were judged after it was first learned,
  size_t fresh_failures = 0;  ///< and those of them that failed.
  bool is_cut_short = false;

  /// Whether the condition foretold enough of the fresh cases to describe the fault.
  bool is_borne_out() const { return fresh_failures > 0 && 3 * fresh_failures >= fresh_cases; }
};

/// Where an experiment gets cases that the lane takes.
struct CaseSupply {
  std::function<std::vector<Case>(size_t count)> draw;  ///< Others each time.
  std::vector<Case> suite;                              ///< Each one that meets the condition is run.
};

/// Finds the condition under which a kernel fails as it does on the `failing` cases. It covers them all, if only
/// indirectly, and leaves out other faults where an experiment can tell them apart. If a probe throws Interrupted, it
/// gives what it has so far, or nothing.
std::optional<Reach> find_reach(std::vector<Case> failing, Laboratory& laboratory, const CaseSupply& supply);

}  // namespace attest
