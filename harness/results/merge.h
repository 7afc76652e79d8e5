#pragma once

#include "plan/plan.h"
#include "results/report.h"

namespace attest {

/// Gives a shard's results their places in the plan of all shards, so that a merge can restore the order.
void note_positions(Report& shard, const std::vector<PlannedCase>& whole_plan);

/// One report from the shards of some lanes, with the verdicts that they have. What keeps it from being whole is in
/// its `shard_problems`. `reports` must not be empty.
Report merge_reports(std::vector<Report> reports);

/// Whether that result's case and lane belong to a shard that the merged run lacks.
bool is_in_missing_shard(const RunInfo& merged, const Result& result);

}  // namespace attest
