#include "dashboard/changes.h"

#include <unordered_set>

#include "base/format.h"
#include "dashboard/portable_command.h"
#include "model/symptom.h"
#include "results/clusters.h"
#include "results/groups.h"

namespace attest {
namespace {

constexpr size_t most_causes_compared = 100;

constexpr const char* first_time = "the example had not run on this lane before";

class Comparison {
 public:
  Comparison(History& history, const LaneNights& nights, Report latest)
      : nights_(nights), now_(std::move(latest)), base_{.lanes = now_.lanes} {
    if (const auto& all = nights.series.nights; all.size() > 1) {
      const Lane& earlier = all.end()[-2].lane;
      base_.lanes[0].domain = earlier.domain;
      base_.lanes[0].triggers = earlier.triggers;
      has_shrunk_ = !traits_lost(earlier.domain, now_.lanes[0].domain).empty();
    }
    for (size_t row = 0; row < nights.ids.size(); ++row) rows_[nights.ids[row]] = row;
    for (size_t row = 0; row < nights.ids.size(); ++row) {
      if (const Observation* before = result_before(row))
        base_.results.push_back(history.result_of(*before, nights.ids[row], nights.series));
    }
    for (const Result& result : now_.results) after_[result.case_id] = &result;
    for (Result& result : base_.results) {
      recall_flakiness(history, result);
      before_[result.case_id] = &result;
    }
  }

  std::vector<Change> changes() const {
    const Diff diff = diff_reports(base_, now_);
    std::vector<Change> changes;
    for (const auto& [kind, groups] : diff.groups) {
      if (kind == Shift::new_failure) continue;
      for (const Group& group : groups) changes.push_back(change_of(kind, group));
    }
    add_untracked_failures(diff, changes);
    for (const auto& [kind, entries] : diff.entries) {
      std::map<std::string, Change> alike;
      for (const DiffEntry& entry : entries) {
        const bool is_grouped = kind != Shift::excused && entry.now && is_failure(*entry.now);
        if (!is_grouped && (kind != Shift::excused || !base_.results.empty())) add_entry(kind, entry, alike);
      }
      for (auto& [title, change] : alike) changes.push_back(std::move(change));
    }
    return changes;
  }

 private:
  // Those with no earlier result are grouped apart, so that they never hide a regression.
  void add_untracked_failures(const Diff& diff, std::vector<Change>& changes) const {
    if (diff.count(Shift::new_failure) == 0) return;
    const ResultTable table(now_);
    for (const bool is_first_run : {false, true}) {
      Bits rows(table.size());
      for (const DiffEntry& entry : diff.entries.at(Shift::new_failure))
        rows[after_.at(entry.case_id) - now_.results.data()] = entry.before.has_value() != is_first_run;
      for (const Group& group : group_rows(now_, table, rows))
        changes.emplace_back(change_of(Shift::new_failure, group)).is_first_run = is_first_run;
    }
  }

  // A night on which it did not run is passed over. With the same plan, a case that is gone was drawn by --fuzz.
  const Observation* result_before(size_t row) const {
    const Timeline& timeline = nights_.timelines[row];
    const auto& all = nights_.series.nights;
    if (timeline.size() < 2) return nullptr;
    const bool has_same_plan = all.back().runs.size() >= all.end()[-2].runs.size() && !now_.run.plan.empty() &&
                               now_.run.plan == all.end()[-2].run.plan;
    if (!timeline.back().was_planned() && ((has_same_plan && !has_shrunk_) || !timeline.end()[-2].was_planned()))
      return nullptr;
    const auto found = std::find_if(timeline.rbegin() + 1, timeline.rend(),
                                    [](const Observation& seen) { return seen.outcome != Outcome::not_run; });
    return found == timeline.rend() ? nullptr : &*found;
  }

  // What already came and went before tonight is no news, so it is held against its last failure.
  void recall_flakiness(History& history, Result& before) const {
    const Timeline& timeline = nights_.timelines[rows_.at(before.case_id)];
    const Trend earlier = trend_of(std::span(timeline).first(timeline.size() - 1));
    if (!earlier.flaky) return;
    if (is_failure(timeline.back().outcome)) {
      const std::string id = before.case_id;
      before = history.result_of(timeline[*earlier.last_failure], id, nights_.series);
    }
    if (is_failure(before.outcome) && !before.cause) before.cause = Cause::flaky;
  }

  Change change_of(Shift kind, const Group& group) const {
    const std::string command = portable_command(now_.run, now_.lanes[0], *after_.at(group.cases[0]));
    ChangePart part{nights_.lane, group.condition, group_details(group), command, group.cases, group.cases.size()};
    const Trend& trend = nights_.trends[rows_.at(group.cases[0])];
    if (kind == Shift::flaky && trend.runs > 1)
      part.details.push_back(formatted("the first failed in {} of {}", trend.failures, counted(trend.runs, "run")));
    else if (kind == Shift::on_trunk && trend.failing_since)
      part.details.push_back("failing since " + describe_night(nights_.series.nights[*trend.failing_since]));
    else if (trend.last_pass)
      part.details.push_back("last passed on " + describe_night(nights_.series.nights[*trend.last_pass]));
    if (const std::string& near = after_.at(group.cases[0])->near_rule; !near.empty())
      part.details.push_back("rule: " + near);
    return {.kind = kind, .title = group.title, .parts = {std::move(part)}};
  }

  void add_entry(Shift kind, const DiffEntry& entry, std::map<std::string, Change>& alike) const {
    const Result* decided = kind == Shift::fixed                                       ? before_.at(entry.case_id)
                            : kind == Shift::excused || kind == Shift::unexpected_pass ? after_.at(entry.case_id)
                                                                                       : nullptr;
    const bool has_rule = decided != nullptr && !decided->rule.empty();
    const std::string title = kind == Shift::growing           ? "error in " + entry.note
                              : kind == Shift::unexpected_pass ? "passes, though a rule expects a failure"
                              : has_rule
                                  ? (kind == Shift::fixed ? "passes, and was under a rule" : "fails under a rule")
                              : decided != nullptr ? "was: " + kind_of(*decided)
                                                   : entry.note;
    Change fresh{kind, title, has_rule ? decided->rule : "", has_rule ? decided->issue : "", {{.lane = nights_.lane}}};
    ChangePart& part = alike.try_emplace(without_numbers(title) + fresh.rule, fresh).first->second.parts[0];
    if (part.count++ == 0 && kind == Shift::growing)
      part.details = {formatted("the first went from {:.0f}% to {:.0f}% of its bound", 100 * *entry.share_before,
                                100 * *entry.share_now)};
    if (part.count == 1 && kind == Shift::fixed && !entry.note.empty()) part.details = {entry.note};
    if (part.count == 1 && !entry.before && !base_.results.empty()) part.details = {first_time};
    part.cases.push_back(entry.case_id);
  }

  const LaneNights& nights_;
  Report now_;
  Report base_;
  bool has_shrunk_ = false;  ///< The lane's domain, since the night before.
  std::unordered_map<std::string_view, size_t> rows_;
  std::unordered_map<std::string_view, const Result*> before_;
  std::unordered_map<std::string_view, const Result*> after_;
};

// "mismatch in out" on two lanes may be two faults, so failures must also share a condition or most of their cases.
bool have_one_cause(const Change& joined, const Change& change) {
  const ChangePart &known = joined.parts[0], &part = change.parts[0];
  if (joined.rule != change.rule || std::ranges::count(joined.parts, part.lane, &ChangePart::lane) > 0) return false;
  if (part.command.empty() || (!part.condition.empty() && part.condition == known.condition)) return true;
  const std::unordered_set<std::string_view> cases(known.cases.begin(), known.cases.end());
  const size_t shared = std::ranges::count_if(part.cases, [&](const std::string& id) { return cases.contains(id); });
  return 2 * shared >= part.count;
}

}  // namespace

std::vector<Change> find_changes(History& history, const LaneNights& nights, Report latest) {
  return Comparison(history, nights, std::move(latest)).changes();
}

std::map<std::string, std::vector<Change>> join_changes(std::vector<Change> changes) {
  std::ranges::stable_sort(changes, std::greater(), &Change::count);
  std::map<std::pair<std::string, std::string>, std::vector<Change>> by_title;
  for (Change& change : changes) {
    const std::string kind = change.is_first_run ? "first_run" : name_of(change.kind);
    std::vector<Change>& alike = by_title[{kind, without_numbers(change.title)}];
    const auto end = alike.begin() + std::min(alike.size(), most_causes_compared);
    const auto same =
        std::find_if(alike.begin(), end, [&](const Change& joined) { return have_one_cause(joined, change); });
    if (same == end) {
      alike.push_back(std::move(change));
      continue;
    }
    if (same->title != change.title) same->title = without_numbers(change.title);
    same->parts.push_back(std::move(change.parts[0]));
  }
  std::map<std::string, std::vector<Change>> by_kind;
  for (auto& [key, alike] : by_title) std::ranges::move(alike, std::back_inserter(by_kind[key.first]));
  for (auto& [kind, of_kind] : by_kind) std::ranges::stable_sort(of_kind, std::greater(), &Change::count);
  return by_kind;
}

}  // namespace attest
