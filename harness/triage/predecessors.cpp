#include "triage/predecessors.h"

namespace attest {

Strings predecessors_of(const Report& report, const Result& failure) {
  if (!failure.turn) return {};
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
