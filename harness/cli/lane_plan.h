#pragma once

#include "cli/flags.h"

namespace attest {

/// The cases that `run` would give those lanes. It starts and probes them if there is anything to move.
std::vector<PlannedCase> plan_on_lanes(const Selection& selection, const LaneFlags& lanes, const RuleFlags& rules);

/// The same for a lane that takes exactly what the condition says, without the cases that stay outside.
std::vector<PlannedCase> plan_within(const Selection& selection, const std::string& supports);

}  // namespace attest
