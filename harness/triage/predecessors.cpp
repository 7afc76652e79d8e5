#include "triage/predecessors.h"

namespace attest {
namespace {

Strings in_plan_order(const Report& report, const Result& failure) {
  Strings ids;
  for (const Result& result : report.results) {
    if (result.lane != failure.lane || result.outcome == Outcome::skipped || result.outcome == Outcome::not_run)
      continue;
    if (result.case_id == failure.case_id) break;
    ids.push_back(result.case_id);
    if (result.outcome == Outcome::crash || result.outcome == Outcome::timeout) ids.clear();
  }
  return ids;
}

}  // namespace

Strings predecessors_of(const Report& report, const Result& failure) {
  if (!failure.turn) return in_plan_order(report, failure);
  std::map<int64_t, std::string> earlier;
  for (const Result& result : report.results) {
    const auto note = [&](const std::optional<Turn>& turn) {
      if (turn && turn->worker == failure.turn->worker && turn->number < failure.turn->number &&
          result.lane == failure.lane)
        earlier[turn->number] = result.case_id;
    };
    note(result.turn);
    for (const Attempt& attempt : result.attempts) note(attempt.turn);
  }
  Strings ids;
  for (auto& [number, id] : earlier) ids.push_back(std::move(id));
  return ids;
}

}  // namespace attest
