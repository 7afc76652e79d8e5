#include "plan/fitted_plan.h"

#include <unordered_map>

#include "model/case_id.h"
#include "plan/expand.h"
#include "system/parallel.h"

namespace attest {
namespace {

struct LaneCase {
  std::string id;  ///< Empty if the filter leaves it out.
  Assignment assignment;
};

LaneCase fit_one(const WrittenCase& written, const Condition& filter, Survey* survey) {
  const TextMap labels = {{"name", written.matrix->name}};
  if (!may_hold_after_a_move(filter, {&written.c, nullptr, &labels})) return {};
  const bool may_move = survey != nullptr && written.matrix->may_move;
  Fit fit = may_move ? fit_to_domain(written.c, written.matrix->where, *survey) : Fit{written.c};
  if (!filter.holds({&fit.c, nullptr, &labels})) return {};
  return {case_id(fit.c), std::move(fit.assignment)};
}

// A wrapper that falls back to torch takes every case, so none would move, and its own kernel would meet few.
LaneCase fit_to_own_kernel(const WrittenCase& written, const Condition& filter, Survey* survey) {
  Survey* const own = survey != nullptr ? survey->of_own_kernel() : nullptr;
  LaneCase moved = own != nullptr ? fit_one(written, filter, own) : LaneCase();
  return moved.assignment.is_moved ? moved : LaneCase();
}

// A case that the user named is called whatever a suite would make of it.
void assign(PlannedCase& planned, Assignment assignment) {
  const auto earlier = std::ranges::find(planned.assignments, assignment.lane, &Assignment::lane);
  if (earlier == planned.assignments.end())
    planned.assignments.push_back(std::move(assignment));
  else if (!assignment.is_moved && assignment.outside.empty())
    *earlier = std::move(assignment);
}

}  // namespace

bool has_cases_to_move(const Selection& selection, const Path& suites) {
  return std::ranges::any_of(read_sources(selection.sources, suites), &CaseMatrix::may_move);
}

std::vector<PlannedCase> fit_cases(const std::vector<WrittenCase>& written, const Condition& filter,
                                   const Surveys& surveys) {
  std::vector<std::vector<LaneCase>> by_lane(surveys.size());
  const auto fit_lane = [&](size_t lane, size_t /*thread*/) {
    for (const WrittenCase& each : written) by_lane[lane].push_back(fit_one(each, filter, surveys[lane]));
    for (const WrittenCase& each : written) by_lane[lane].push_back(fit_to_own_kernel(each, filter, surveys[lane]));
  };
  // The fuzzer's single cases are worth no thread.
  for (size_t lane = 0; written.size() == 1 && lane < surveys.size(); ++lane) fit_lane(lane, 0);
  if (written.size() > 1) parallel_for(surveys.size(), core_count(), fit_lane);
  std::vector<PlannedCase> plan;
  std::unordered_map<std::string, size_t> positions;
  for (size_t i = 0; i < 2 * written.size(); ++i) {
    for (size_t lane = 0; lane < surveys.size(); ++lane) {
      LaneCase& own = by_lane[lane][i];
      if (own.id.empty()) continue;
      const auto [position, is_new] = positions.try_emplace(own.id, plan.size());
      if (is_new) plan.push_back({own.id, written[i % written.size()].matrix->name});
      own.assignment.lane = lane;
      assign(plan[position->second], std::move(own.assignment));
    }
  }
  return plan;
}

std::vector<PlannedCase> make_fitted_plan(const Selection& selection, const Path& suites, const Surveys& surveys) {
  const std::vector<CaseMatrix> matrices = read_sources(selection.sources, suites);
  refuse_oversized(matrices);
  std::vector<WrittenCase> written;
  for (const CaseMatrix& matrix : matrices) expand(matrix, [&](const Case& c) { written.push_back({c, &matrix}); });
  return fit_cases(written, parse_filter(selection.filter, matrices), surveys);
}

std::string lane_digest(const std::vector<PlannedCase>& plan, size_t lane) {
  std::vector<PlannedCase> own;
  for (const PlannedCase& planned : plan) {
    if (planned.assignment_of(lane)) own.push_back({planned.id});
  }
  return plan_digest(own);
}

}  // namespace attest
