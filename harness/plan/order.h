#pragma once

#include "plan/plan.h"

namespace attest {

/// Indices into the plan: in file order, or shuffled anew for each round. Two cases keep their shuffled order however
/// the plan grows.
std::vector<size_t> running_order(const std::vector<PlannedCase>& plan, std::optional<int64_t> seed = {},
                                  int round = 0);

/// The order in which so many jobs take the cases, on a GPU.
std::vector<size_t> side_by_side(const std::vector<PlannedCase>& plan, const std::vector<size_t>& order, size_t jobs);

/// Equal for cases that differ only in values, for which a library that plans each call needs one plan.
uint64_t shape_key(const Case& c);

}  // namespace attest
