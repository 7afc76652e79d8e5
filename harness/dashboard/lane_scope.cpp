#include "dashboard/lane_scope.h"

#include "model/case_id.h"
#include "model/symptom.h"
#include "model/trigger.h"
#include "render/lane_notes.h"

namespace attest {
namespace {

constexpr size_t most_refusals = 100;
constexpr size_t max_refusal_size = 300;

std::vector<RefusalView> refusals_in(const Report& latest) {
  std::map<std::string, RefusalView> by_reason;
  for (const Result& result : latest.results) {
    if (result.outcome != Outcome::unsupported) continue;
    const std::string reason = first_line(result.message).substr(0, max_refusal_size);
    ++by_reason.try_emplace(without_numbers(reason), RefusalView{reason, result.case_id}).first->second.count;
  }
  std::vector<RefusalView> refusals;
  refusals.reserve(by_reason.size());
  for (auto& [reason, refusal] : by_reason) refusals.push_back(std::move(refusal));
  std::ranges::stable_sort(refusals, std::greater(), &RefusalView::count);
  refusals.resize(std::min(refusals.size(), most_refusals));
  return refusals;
}

size_t TriggerCounts::* count_for(const Result& result, const TriggerKind& trigger) {
  // What torch did for a wrapper says nothing of the wrapper's own kernel.
  if (result.fell_back || !is_judged(result.outcome)) return &TriggerCounts::untested;
  if (is_failure(result.outcome))
    return result.verdict == Verdict::known ? &TriggerCounts::known : &TriggerCounts::failed;
  return result.compared || trigger.needs_no_values ? &TriggerCounts::passed : &TriggerCounts::untested;
}

}  // namespace

const std::vector<size_t>& ScopeViewer::triggers_of(const std::string& id) {
  const auto [entry, is_new] = triggers_.try_emplace(id);
  if (!is_new) return entry->second;
  const Case c = parse_case_id(id);
  for (size_t kind = 0; kind < trigger_kinds().size(); ++kind) {
    if (trigger_kinds()[kind].holds(c)) entry->second.push_back(kind);
  }
  return entry->second;
}

LaneScope ScopeViewer::view(const Report& latest) {
  const Lane& lane = latest.lanes[0];
  LaneScope scope{.domain = lane.domain, .precision = lane.precision, .refusals = refusals_in(latest)};
  if (!lane.absent.empty() || std::ranges::all_of(latest.results, &Result::is_test)) return scope;
  scope.notes = lane_notes(latest, lane);
  for (const Convention& convention : all_conventions()) {
    const auto own = lane.conventions.find(convention.name);
    scope.conventions.push_back(
        {convention.name, own == lane.conventions.end() ? convention.values.front() : own->second, convention.edge});
  }
  for (const Promise promise : parse_promises(lane.choice.promises)) scope.promises.push_back(name_of(promise));
  scope.triggers.resize(trigger_kinds().size());
  for (const Result& result : latest.results) {
    if (result.is_test()) continue;
    for (const size_t kind : triggers_of(result.case_id))
      ++(scope.triggers[kind].*count_for(result, trigger_kinds()[kind]));
  }
  return scope;
}

}  // namespace attest
