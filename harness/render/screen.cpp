#include "render/screen.h"

#include "base/format.h"
#include "render/supports.h"
#include "render/terminal.h"
#include "results/status.h"

namespace attest {
namespace {

constexpr size_t max_listed = 20;
constexpr size_t max_refusals = 4;

std::string lane_counts(Tally tally) {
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

std::string list_unexpected_passes(const Summary& summary) {
  const Report& report = summary.report;
  const auto& by_rule = summary.unexpected_passes;
  std::string text;
  size_t listed = 0;
  for (const auto& passes : by_rule) {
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

std::string list_groups(const Summary& summary) {
  std::string text;
  std::map<std::string, size_t> listed, unlisted;
  for (const Group* group : summary.failures) {
    if (++listed[group->lane] <= max_listed)
      text += "\n" + describe_group(summary.report, *group);
    else
      unlisted[group->lane] += group->cases.size();
  }
  for (const auto& [lane, count] : unlisted)
    text += formatted("\n{} has {} in the report.\n", printable(lane), counted(count, "more new failure"));
  return text;
}

}  // namespace

std::string render_screen(const Summary& summary) {
  const Report& report = summary.report;
  std::string text;
  for (const Lane& lane : report.lanes) {
    text += formatted("{} ({}): {}\n", printable(lane.name), lane.absent.empty() ? describe_lane(lane) : "absent",
                      lane_counts(summary.tallies.at(lane.name)));
    for (const std::string& reason : lane.idle_gpus) text += "  " + printable(reason) + "\n";
    text += commonest_refusals(report, lane);
  }
  for (const std::string& problem : summary.infrastructure) text += "\nInfrastructure: " + printable(problem) + "\n";
  for (const std::string& gap : summary.lost_coverage) text += "\nLost coverage: " + printable(gap) + "\n";
  for (const std::string& leak : summary.leaks) text += "\nLeaked state: " + printable(leak) + "\n";
  return text + list_unexpected_passes(summary) + list_groups(summary) + suggest_supports(report);
}

}  // namespace attest
