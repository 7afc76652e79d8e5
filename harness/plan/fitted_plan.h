#pragma once

#include "plan/move.h"

namespace attest {

/// One for each lane. A null one gets every case as it is written.
using Surveys = std::vector<Survey*>;

/// Whether any of the selected files lets its cases move.
bool has_cases_to_move(const Selection& selection, const Path& suites);

struct WrittenCase {
  Case c;
  const CaseMatrix* matrix = nullptr;
};

/// The cases that the lanes run for those that were written, each once and in the order in which they first come. The
/// filter is held to a case after its move. The lanes are probed side by side.
std::vector<PlannedCase> fit_cases(const std::vector<WrittenCase>& written, const Condition& filter,
                                   const Surveys& surveys);

/// As make_plan(), with an assignment for each lane that has a case, and for all shards: a case's shard follows from
/// the id that it has moved to. Throws InputError.
std::vector<PlannedCase> make_fitted_plan(const Selection& selection, const Path& suites, const Surveys& surveys);

/// As plan_digest(), of the cases of one lane.
std::string lane_digest(const std::vector<PlannedCase>& plan, size_t lane);

}  // namespace attest
