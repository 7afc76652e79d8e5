#pragma once

#include "report/result_table.h"

// Coverage that has vanished although nothing failed. Each function gives one sentence for each gap.
namespace attest {

/// Empty for a shard or a spot check, which hold only a part of a lane's cases.
Strings unmet_requirements(const Report& report, ResultTable& table, const std::vector<Requirement>& requirements);

/// Cases that passed in the baseline, on the lane of the same name, and are now unsupported or inconclusive.
Strings lost_since(const Report& baseline, const Report& report);

/// Throws InputError if the baseline has no pass on any of these lanes: the comparison could never fail.
void require_shared_lane(const Report& baseline, const std::vector<Lane>& lanes);

}  // namespace attest
