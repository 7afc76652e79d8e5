#pragma once

#include "expect/rule.h"
#include "plan/plan.h"
#include "triage/reach.h"
#include "triage/session.h"

namespace attest {

/// The planned cases that are inside the first lane's domain.
std::vector<Case> cases_inside(const std::vector<PlannedCase>& plan);

/// find_reach() with a lane's kernel, for failures of that lane. It runs nothing that a rule skips, and takes no
/// failure that a rule knows. Throws LaneUnavailable, and Interrupted if the lane cannot start in time.
std::optional<Reach> find_reach_on_lane(const std::vector<Result>& failures, const LaneSpec& spec,
                                        const WorkerOptions& options, const Rules& rules, const CaseSupply& supply);

}  // namespace attest
