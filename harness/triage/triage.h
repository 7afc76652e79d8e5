#pragma once

#include <functional>

#include "expect/rule.h"
#include "results/report.h"
#include "worker/worker.h"

namespace attest {

struct TriageOptions {
  WorkerOptions worker;  ///< Its deadline is the budget.
  int jobs = 1;
  bool known = false;  ///< Also the failures that rules excuse.
  Rules rules;         ///< Experiments run nothing that these skip.
};

struct TriageSummary {
  size_t failures = 0;
  size_t settled = 0;
  Strings problems;  ///< Why some are not settled; one sentence each.
};

/// Gives a cause to each failure that lacks a settled one, taking turns among the groups so that each has an answer
/// early. `spec_of` says how to start a lane's workers.
TriageSummary triage(Report& report, const std::function<LaneSpec(const Lane&)>& spec_of, const TriageOptions& options);

}  // namespace attest
