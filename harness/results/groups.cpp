#include "results/groups.h"

#include "base/format.h"
#include "model/settings.h"
#include "model/symptom.h"
#include "results/clusters.h"
#include "results/repro_command.h"
#include "system/parallel.h"

namespace attest {
namespace {

constexpr size_t max_other_kinds = 3;

auto size_of_case(const Case* c) {
  if (c == nullptr) return std::pair<double, size_t>();
  const double scores = static_cast<double>(c->batch * c->q_heads) * static_cast<double>(c->q_len * c->kv_len);
  return std::pair(std::floor(std::log2(1 + scores) / 4), settings_of(*c).size());
}

// The rows of each kind, the commonest first.
std::vector<std::vector<size_t>> by_kind(const ResultTable& table, const Bits& rows) {
  std::map<std::string, std::vector<size_t>> sorted;
  for (const size_t row : members(rows)) sorted[kind_of(table.result(row))].push_back(row);
  std::vector<std::vector<size_t>> kinds;
  kinds.reserve(sorted.size());
  for (auto& [kind, alike] : sorted) kinds.push_back(std::move(alike));
  std::ranges::stable_sort(kinds, std::greater(), &std::vector<size_t>::size);
  return kinds;
}

// In the words of the first.
std::string title_of(const ResultTable& table, const std::vector<size_t>& rows) {
  const auto words = [&](size_t row) {
    const Result& result = table.result(row);
    if (!result.diagnosis.empty()) return result.diagnosis.text;
    if (!result.checks.empty() || result.message.empty()) return kind_of(result);
    return formatted("{}: {}", name_of(result.outcome), headline_of(result));
  };
  const bool agree = std::ranges::all_of(rows, [&](size_t row) { return words(row) == words(rows[0]); });
  return words(rows[0]) + (agree ? "" : " (the numbers vary)");
}

std::string count_causes(const ResultTable& table, const Bits& rows) {
  std::map<Cause, size_t> causes;
  size_t untried = 0;
  for (const Result* result : table.results(rows)) {
    if (result->cause)
      ++causes[*result->cause];
    else
      ++untried;
  }
  if (causes.empty() || (causes.size() == 1 && untried == 0)) return "";
  Strings parts;
  for (const auto& [cause, count] : causes) parts.push_back(formatted("{} {}", count, name_of(cause)));
  if (untried > 0) parts.push_back(formatted("{} not triaged", untried));
  return "causes: " + joined(parts, ", ");
}

std::string suspect_switches(const Lane& lane, const Result& example) {
  if (example.cause || example.diagnosis.fitting_class != PrecisionClass::tf32) return "";
  TextMap suspects;
  for (const auto& [prefix, values] : {std::pair{"env.", &lane.env}, {"numerics.", &lane.facts.numerics}}) {
    for (const auto& [name, value] : *values) {
      if (contains(lowercase(name + value), "tf32") && parse_boolean(value) != false) suspects[prefix + name] = value;
    }
  }
  return suspects.empty() ? "" : formatted("suspect: {}; triage tests that", describe_settings(suspects));
}

std::string suspect_gpu(const ResultTable& table, const Bits& rows) {
  constexpr double max_chance = 1e-3;
  const size_t first = rows.find_first();
  const std::optional<int> gpu = table.result(first).gpu;
  // A failure that comes back alone, on the first GPU, is no other GPU's doing.
  const auto is_elsewhere = [&](size_t row) {
    return table.result(row).gpu != gpu || (gpu != 0 && table.result(row).cause == Cause::deterministic);
  };
  const double chance =
      std::pow(static_cast<double>(table.lane(first).gpus.size()), 1 - static_cast<double>(rows.count()));
  if (!gpu || table.where(rows, is_elsewhere).any() || chance > max_chance) return "";
  return formatted("suspect: all ran on GPU {0}; try --device cuda:{0}", *gpu);
}

Group make_group(const Report& report, ResultTable& table, const Cluster& cluster, const Bits& passes) {
  auto kinds = by_kind(table, cluster.rows);
  const size_t first = std::ranges::min(kinds[0], {}, [&](size_t row) {
    return std::pair(!table.result(row).cause, size_of_case(table.subjects()[row].c));
  });
  std::iter_swap(kinds[0].begin(), std::ranges::find(kinds[0], first));
  const Result& example = table.result(first);
  Group group{
      .lane = example.lane, .fault = example.fault(), .title = title_of(table, kinds[0]), .cases = {example.case_id}};
  for (const size_t row : members(cluster.rows)) {
    if (row != first) group.cases.push_back(table.result(row).case_id);
  }
  if (cluster.description && !cluster.description->text.empty()) {
    group.condition = cluster.description->text;
    group.passes = (cluster.description->rows & passes).count();
  }
  if (example.triage && !example.triage->settings.empty())
    group.title = formatted("with {}, {}", describe_settings(example.triage->settings), group.title);
  Strings others;
  for (size_t i = 1; i < std::min(kinds.size(), max_other_kinds + 1); ++i)
    others.push_back(formatted("{} ({})", title_of(table, kinds[i]), kinds[i].size()));
  if (kinds.size() > max_other_kinds + 1) others.push_back(counted(kinds.size() - others.size() - 1, "other kind"));
  group.notes = {others.empty() ? "" : "also: " + joined(others, "; "), count_causes(table, cluster.rows),
                 example.when.empty() ? "" : "that condition was found by experiment",
                 suspect_switches(table.lane(first), example), suspect_gpu(table, cluster.rows)};
  const Convention* convention = find_convention(example.convention);
  if (convention != nullptr && std::ranges::count(table.results(cluster.rows), example.convention,
                                                  &Result::convention) == std::ssize(group.cases)) {
    group.title = formatted("{}, {}: {}", convention->name, convention->edge, group.title);
    group.notes.insert(group.notes.begin(),
                       formatted("if no caller depends on that edge, add --convention {}=any", convention->name));
  }
  std::erase(group.notes, "");
  if (group.fault != Fault::infrastructure) group.command = repro_command(report, example);
  return group;
}

// In a table of the lane's own, every set is smaller.
std::vector<Group> group_lane(const Report& report, const ResultTable& whole, const Bits& rows, const Lane& lane) {
  const auto is_here = [&](size_t row) { return &whole.lane(row) == &lane; };
  if (whole.where(rows, is_here).none()) return {};
  const std::vector<size_t> own = members(whole.where(rows | whole.with(Outcome::pass), is_here));
  ResultTable table(whole, own);
  const Bits passes = table.with(Outcome::pass);
  Learner learner(table.subjects(), lane_vocabulary({}, {}));
  std::vector<Group> groups;
  for (const Cluster& cluster : cluster_failures(table, ~passes, passes, learner))
    groups.push_back(make_group(report, table, cluster, passes));
  return groups;
}

}  // namespace

std::vector<Group> group_rows(const Report& report, const ResultTable& table, const Bits& rows) {
  std::vector<std::vector<Group>> by_lane(report.lanes.size());
  parallel_for(by_lane.size(), core_count(),
               [&](size_t i, size_t) { by_lane[i] = group_lane(report, table, rows, report.lanes[i]); });
  std::vector<Group> groups;
  for (auto& of_lane : by_lane) std::ranges::move(of_lane, std::back_inserter(groups));
  return groups;
}

std::vector<Group> group_failures(const Report& report, const ResultTable& table) {
  const auto is_new = [&](size_t row) { return table.result(row).verdict == Verdict::new_failure; };
  return group_rows(report, table, table.where(table.failures(), is_new) | table.with(Outcome::not_run));
}

Strings group_details(const Group& group) {
  Strings details = group.notes;
  if (group.condition.empty()) return details;
  const std::string fit =
      group.passes == 0 ? "no such case passes" : formatted("but {} passed", counted(group.passes, "such case"));
  details.insert(details.begin(), formatted("when: {} ({})", group.condition, fit));
  return details;
}

std::string describe_cause(const Result& result) {
  if (!result.triage) return result.cause ? name_of(*result.cause) : "";
  const TriageRecord& record = *result.triage;
  std::string text = formatted("{}{}: it failed {} of {} alone", result.cause ? name_of(*result.cause) : "unknown",
                               record.settled || !result.cause ? "" : ", so far", record.alone.failed,
                               counted(record.alone.runs, "rerun"));
  if (record.in_order.runs > 0) {
    text +=
        formatted(", and {} of {} after {}", record.in_order.failed, record.in_order.runs,
                  result.sequence.empty() ? "its predecessors" : counted(result.sequence.size() - 1, "earlier case"));
  }
  if (!record.settings.empty()) text += "; it passes without " + describe_settings(record.settings);
  return record.note.empty() ? text : text + "; " + record.note;
}

}  // namespace attest
