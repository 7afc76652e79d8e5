#include "results/coverage.h"

#include <set>
#include <utility>

#include "base/format.h"
#include "model/case_id.h"
#include "model/trigger.h"

namespace attest {
namespace {

std::string what_became_of_others(const Quota& quota) {
  Strings parts;
  for (const std::string& outcome : names_of<Outcome>()) {
    if (quota.others.contains(outcome)) parts.push_back(formatted("{} {}", quota.others.at(outcome), outcome));
  }
  return parts.empty() ? "no other was planned" : "the others: " + joined(parts, ", ");
}

}  // namespace

std::vector<Quota> measure_quotas(const Report& report, ResultTable& table,
                                  const std::vector<Requirement>& requirements) {
  if (report.run.spot_check) return {};
  std::vector<Quota> quotas;
  for (const Requirement& required : requirements) {
    const Bits family = table.subjects().select(required.when);
    for (const Lane& lane : report.lanes) {
      if (!lane.absent.empty() || !required.applies_to(lane)) continue;
      Quota& quota = quotas.emplace_back(
          Quota{lane.name, required.id, required.location.label(), required.when.text(), required.at_least});
      for (const size_t row : members(table.where(family, [&](size_t row) { return &table.lane(row) == &lane; })))
        ++(table.result(row).compared ? quota.compared : quota.others[name_of(table.result(row).outcome)]);
    }
  }
  return quotas;
}

void settle_quotas(RunInfo& run) {
  run.unmet_requirements.clear();
  if (run.shard_count > 1) return;
  for (const Quota& quota : std::exchange(run.quotas, {})) {
    if (quota.compared >= quota.at_least) continue;
    run.unmet_requirements.push_back(formatted("{} compared {}{}, and '{}' ({}) requires {}; {}.", quota.lane,
                                               counted(quota.compared, "case"),
                                               quota.when.empty() ? "" : " with " + quota.when, quota.id, quota.where,
                                               quota.at_least, what_became_of_others(quota)));
  }
}

void count_triggers(Report& report, const ResultTable& table) {
  if (report.run.spot_check) return;
  for (Lane& lane : report.lanes) {
    std::vector<size_t> counts(trigger_kinds().size());
    bool has_cases = false;
    // What torch did for a wrapper says nothing of the wrapper's own kernel.
    const bool has_own_kernel = std::ranges::any_of(report.results, [&](const Result& result) {
      return result.lane == lane.name && result.compared && !result.fell_back;
    });
    for (size_t row = 0; row < table.size(); ++row) {
      const Case* c = table.case_of(row);
      if (c == nullptr || &table.lane(row) != &lane) continue;
      has_cases = true;
      // An invalid call and an empty output are judged without a value to compare.
      const Result& result = table.result(row);
      const bool has_no_values = c->invalid != Invalid::none || has_zero_size(*c);
      if ((!result.compared && !is_judged(result.outcome)) || (result.fell_back && has_own_kernel)) continue;
      for (size_t kind = 0; kind < counts.size(); ++kind) {
        const TriggerKind& trigger = trigger_kinds()[kind];
        const bool counts_for_it = result.compared || (has_no_values && trigger.needs_no_values);
        if (counts_for_it && trigger.holds(*c)) ++counts[kind];
      }
    }
    for (size_t kind = 0; has_cases && kind < counts.size(); ++kind)
      lane.triggers[trigger_kinds()[kind].name] = counts[kind];
  }
}

Strings losses_since(const Report& before, const Lane& now) {
  if (std::ranges::count(before.lanes, now.name, &Lane::name) == 0) return {};
  Lane earlier = before.lane(now.name);
  if (earlier.domain.empty() && !now.domain.empty()) {
    for (const Result& result : before.results) {
      if (result.lane != now.name || result.outcome != Outcome::pass || !result.compared || result.is_test()) continue;
      for (const Trait& trait : carriers_of(parse_case_id(result.case_id))) earlier.domain.note(trait, true);
    }
  }
  return lane_losses(earlier, now);
}

Strings lost_since(const Report& baseline, const Report& report) {
  std::map<std::pair<std::string_view, std::string_view>, const Result*> passed;
  for (const Result& result : baseline.results) {
    if (result.outcome == Outcome::pass && result.compared) passed[{result.lane, result.case_id}] = &result;
  }
  std::map<std::pair<std::string, std::string>, std::vector<const Result*>> lost;
  for (const Result& result : report.results) {
    const auto before = passed.find({result.lane, result.case_id});
    if (before == passed.end()) continue;
    if (result.outcome == Outcome::unsupported || result.outcome == Outcome::inconclusive)
      lost[{result.lane, name_of(result.outcome)}].push_back(&result);
    // A report without triggers is from before fallbacks were noticed.
    else if (result.fell_back && !before->second->fell_back && !baseline.lane(result.lane).triggers.empty())
      lost[{result.lane, "a fallback to torch's own attention"}].push_back(&result);
  }
  Strings gaps;
  for (const Lane& lane : report.lanes) std::ranges::move(losses_since(baseline, lane), std::back_inserter(gaps));
  for (const auto& [key, results] : lost) {
    const std::string reason = first_line(results[0]->message).substr(0, 200);
    gaps.push_back(formatted("{} lost {} that passed in the baseline: now {}, such as {}{}.", key.first,
                             counted(results.size(), "case"), key.second, results[0]->case_id,
                             reason.empty() ? "" : " (" + reason + ")"));
  }
  return gaps;
}

void require_shared_pass(const Report& baseline, const std::vector<Lane>& lanes, const Strings& ids) {
  const std::set<std::string_view> cases(ids.begin(), ids.end());
  Strings names;
  bool shares_a_lane = false;
  for (const Result& result : baseline.results) {
    if (result.outcome != Outcome::pass || std::ranges::count(lanes, result.lane, &Lane::name) == 0) continue;
    // An empty shard has nothing to lose.
    // The ids are as written, so they say nothing of a case that has moved.
    if (cases.empty() || cases.contains(result.case_id) || result.moved) return;
    shares_a_lane = true;
  }
  if (shares_a_lane) throw InputError("--baseline has no pass of any of these cases; is it of another suite or shard?");
  for (const Lane& lane : baseline.lanes) names.push_back(lane.name);
  throw InputError(
      formatted("--baseline has no pass on any of these lanes; its own are: {}", printable(joined(names, ", "))));
}

}  // namespace attest
