#pragma once

#include "results/result_table.h"

// Coverage that has vanished although nothing failed.
namespace attest {

/// One for each requirement and lane that it applies to. Empty for a spot check.
std::vector<Quota> measure_quotas(const Report& report, ResultTable& table,
                                  const std::vector<Requirement>& requirements);

/// Turns the run's quotas into its unmet requirements. A shard keeps them for `merge` to add up.
void settle_quotas(RunInfo& run);

/// Gives each lane its count of the cases that were compared, by kind of trigger. A spot check gets none.
void count_triggers(Report& report, const ResultTable& table);

/// As lane_losses(), for a lane of `before`'s. If that was not probed, its domain is what passed on it.
Strings losses_since(const Report& before, const Lane& now);

/// Those sentences, and one for each kind of case that passed in the baseline, on the lane of the same name, and is now
/// unsupported or inconclusive.
Strings lost_since(const Report& baseline, const Report& report);

/// Throws InputError if the baseline has no pass of these cases on these lanes: the comparison could never fail.
void require_shared_pass(const Report& baseline, const std::vector<Lane>& lanes, const Strings& ids);

}  // namespace attest
