#include "report/summary.h"

#include "report/groups.h"
#include "report/status.h"
#include "report/supports.h"
#include "report/terminal.h"
#include "text/format.h"

namespace attest {
namespace {

constexpr size_t max_listed = 20;
constexpr size_t max_refusals = 4;

std::string lane_counts(Tally& tally) {
  Strings parts = {formatted("{} passed", tally.passed())};
  const auto add = [&](size_t count, const char* label) {
    if (count > 0) parts.push_back(formatted("{} {}", count, label));
  };
  add(tally.verdicts[Verdict::new_failure], "FAILED");
  add(tally.verdicts[Verdict::unexpected_pass], "passed unexpectedly");
  add(tally.known(), "known");
  add(tally.outcomes[Outcome::skipped], "skipped");
  add(tally.outcomes[Outcome::unsupported], "unsupported");
  add(tally.outcomes[Outcome::inconclusive], "inconclusive");
  add(tally.outcomes[Outcome::not_run], "not run");
  return joined(parts, ", ");
}

std::string commonest_refusals(const Report& report, const Lane& lane) {
  std::map<std::string, size_t> counts;
  for (const Result& result : report.results) {
    if (result.outcome == Outcome::unsupported && result.lane == lane.name)
      ++counts[first_line(result.message).substr(0, 110)];
  }
  std::vector<std::pair<std::string, size_t>> reasons(counts.begin(), counts.end());
  std::ranges::stable_sort(reasons, std::greater(), [](const auto& reason) { return reason.second; });
  if (reasons.size() > max_refusals) {
    auto& [label, count] = reasons[max_refusals - 1];
    label = formatted("{} other reasons", reasons.size() - max_refusals + 1);
    for (; reasons.size() > max_refusals; reasons.pop_back()) count += reasons.back().second;
  }
  std::string text;
  for (const auto& [reason, count] : reasons) text += formatted("  {:>5} unsupported: {}\n", count, printable(reason));
  return text;
}

std::string list_unexpected_passes(const Report& report) {
  std::string text;
  const auto by_rule = unexpected_passes_by_rule(report);
  size_t listed = 0;
  for (const auto& [key, passes] : by_rule) {
    if (++listed > max_listed) break;
    text += passes.size() == 1 ? "\n"
                               : printable(formatted("\n{} results passed although {} expects them to fail\n  such as ",
                                                     passes.size(), passes[0]->rule));
    text += describe_result(report, *passes[0]);
  }
  if (by_rule.size() > max_listed)
    text += formatted("\nThe report has unexpected passes of {}.\n", counted(by_rule.size() - max_listed, "more rule"));
  if (by_rule.empty() || report.location.empty()) return text;
  return text + printable(formatted("\nIf that is a fix, update the rules: {}\n",
                                    shell_command(report.run.program, {"expect", "prune", report.location})));
}

std::string list_leaks(const Report& report) {
  std::map<std::pair<std::string, std::string>, std::vector<const Result*>> leaks;
  for (const Result& result : report.results) {
    if (!result.left_changed.empty()) leaks[{result.lane, describe_settings(result.left_changed)}].push_back(&result);
  }
  std::string text;
  for (const auto& [key, results] : leaks) {
    text += formatted("\nLeaked state: on {}, {} left {}, such as {}. It was restored.\n", key.first,
                      counted(results.size(), "case"), key.second, results[0]->case_id);
  }
  return printable(text);
}

std::string list_groups(const Report& report, Fault fault) {
  std::string text;
  std::map<std::string, size_t> listed, unlisted;
  for (const Group& group : report.groups) {
    if (group.fault != fault) continue;
    if (++listed[group.lane] <= max_listed)
      text += "\n" + describe_group(report, group);
    else
      unlisted[group.lane] += group.cases.size();
  }
  for (const auto& [lane, count] : unlisted)
    text += formatted("\n{} has {} in the report.\n", printable(lane), counted(count, "more new failure"));
  return text;
}

}  // namespace

std::string describe_group(const Report& report, const Group& group) {
  const char* blame = group.fault == Fault::harness ? "Harness fault, not the kernel's: " : "";
  const std::string example = describe_result(report, *report.find(group.cases.front(), group.lane));
  std::string details;
  for (const std::string& line : group_details(group)) details += "  " + printable(line) + "\n";
  if (group.cases.size() == 1) return blame + example + details;
  return printable(
             formatted("{}{} on {}: {}\n", blame, counted(group.cases.size(), "failure"), group.lane, group.title)) +
         details + "  such as " + example;
}

std::map<std::string, std::vector<const Result*>> unexpected_passes_by_rule(const Report& report) {
  std::map<std::string, std::vector<const Result*>> passes;
  for (const Result& result : report.results) {
    if (result.verdict == Verdict::unexpected_pass) passes[result.rule + " " + result.issue].push_back(&result);
  }
  return passes;
}

std::string summarize(const Report& report) {
  std::string text;
  auto tallies = tally_lanes(report);
  for (const Lane& lane : report.lanes) {
    text += formatted("{} ({}): {}\n", printable(lane.name), lane.absent.empty() ? describe_lane(lane) : "absent",
                      lane_counts(tallies[lane.name]));
    for (const std::string& reason : lane.idle_gpus) text += "  " + printable(reason) + "\n";
    text += commonest_refusals(report, lane);
  }
  for (const std::string& problem : infrastructure_problems(report))
    text += "\nInfrastructure: " + printable(problem) + "\n";
  for (const std::string& gap : coverage_gaps(report)) text += "\nLost coverage: " + printable(gap) + "\n";
  return text + list_leaks(report) + list_unexpected_passes(report) + list_groups(report, Fault::harness) +
         list_groups(report, Fault::kernel) + suggest_supports(report);
}

}  // namespace attest
