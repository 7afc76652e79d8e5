#include "report/coverage.h"

#include <set>

#include "text/format.h"

namespace attest {
namespace {

std::string what_became_of(const ResultTable& table, const Bits& rows) {
  if (rows.none()) return "no other was planned";
  Strings parts;
  for (const Outcome outcome : table.outcomes_among(rows)) {
    parts.push_back(formatted("{} {}", (rows & table.with(outcome)).count(), name_of(outcome)));
  }
  return "the others: " + joined(parts, ", ");
}

}  // namespace

Strings unmet_requirements(const Report& report, ResultTable& table, const std::vector<Requirement>& requirements) {
  if (requirements.empty() || report.run.shard_count > 1 || report.run.spot_check) return {};
  Strings gaps;
  for (const Requirement& required : requirements) {
    const Bits family = table.subjects().select(required.when);
    for (const Lane& lane : report.lanes) {
      if (!lane.absent.empty() || !required.applies_to(lane)) continue;
      const Bits planned = table.where(family, [&](size_t row) { return &table.lane(row) == &lane; });
      const Bits compared = table.where(planned, [&](size_t row) { return table.result(row).compared; });
      if (compared.count() >= required.at_least) continue;
      gaps.push_back(
          formatted("{} compared {}{}, and '{}' ({}) requires {}; {}.", lane.name, counted(compared.count(), "case"),
                    required.when.text().empty() ? "" : " with " + required.when.text(), required.id,
                    required.location.label(), required.at_least, what_became_of(table, planned - compared)));
    }
  }
  return gaps;
}

Strings lost_since(const Report& baseline, const Report& report) {
  std::set<std::pair<std::string_view, std::string_view>> passed;
  for (const Result& result : baseline.results) {
    if (result.outcome == Outcome::pass && result.compared) passed.emplace(result.lane, result.case_id);
  }
  std::map<std::pair<std::string, Outcome>, std::vector<const Result*>> lost;
  for (const Result& result : report.results) {
    const bool uncompared = result.outcome == Outcome::unsupported || result.outcome == Outcome::inconclusive;
    if (uncompared && passed.contains({result.lane, result.case_id}))
      lost[{result.lane, result.outcome}].push_back(&result);
  }
  Strings gaps;
  for (const auto& [key, results] : lost) {
    gaps.push_back(formatted("{} lost {} that passed in the baseline: now {}, such as {} ({}).", key.first,
                             counted(results.size(), "case"), name_of(key.second), results[0]->case_id,
                             first_line(results[0]->message).substr(0, 200)));
  }
  return gaps;
}

void require_shared_lane(const Report& baseline, const std::vector<Lane>& lanes) {
  const auto shared = [&](const Result& result) {
    return result.outcome == Outcome::pass && std::ranges::count(lanes, result.lane, &Lane::name) > 0;
  };
  if (std::ranges::any_of(baseline.results, shared)) return;
  Strings names;
  for (const Lane& lane : baseline.lanes) names.push_back(lane.name);
  throw InputError(
      formatted("--baseline has no pass on any of these lanes; its own are: {}", printable(joined(names, ", "))));
}

}  // namespace attest
