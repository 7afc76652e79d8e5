#include "report/terminal.h"

#include "report/groups.h"
#include "report/status.h"
#include "text/format.h"

namespace attest {
namespace {

constexpr size_t max_listed = 20;
constexpr size_t max_refusals = 4;

std::string indented(const std::string& text, const std::string& prefix, size_t last_lines) {
  Strings lines = split(printable(trimmed(text)), '\n');
  if (lines.size() > last_lines) lines.erase(lines.begin(), lines.end() - last_lines);
  return prefix + joined(lines, "\n" + prefix) + "\n";
}

// Python's account of a crash starts with the innermost frame, and ends with the worker's own.
std::string without_outer_frames(const std::string& printed) {
  const size_t crash = printed.rfind("Fatal Python error");
  if (crash == std::string::npos) return printed;
  Strings lines = split(printed.substr(crash), '\n');
  lines.resize(std::min<size_t>(lines.size(), 6));
  return printed.substr(0, crash) + joined(lines, "\n");
}

std::string describe_check(const TensorCheck& check) {
  if (!check.worst) return formatted("  {} has no element to compare\n", check.tensor);
  Strings index;
  for (const int64_t i : check.worst->index) index.push_back(std::to_string(i));
  std::string text = formatted("  worst: {}[{}] = {:.8g}, expected {:.8g}", check.tensor, joined(index, ","),
                               check.worst->got, check.worst->expected);
  if (!std::isfinite(check.max_share)) return text + "\n";
  text += formatted(" ± {:.2g}: {:.3g}x the bound (rms {:.3g}x", check.worst->bound, check.max_share, check.rms_share);
  return text + (check.bias_share > 0 ? formatted(", bias {:.3g}x)\n", check.bias_share) : ")\n");
}

std::string lane_counts(Tally& tally) {
  Strings parts = {formatted("{} passed", tally.outcomes[Outcome::pass] - tally.verdicts[Verdict::unexpected_pass])};
  const auto add = [&](size_t count, const char* label) {
    if (count > 0) parts.push_back(formatted("{} {}", count, label));
  };
  add(tally.verdicts[Verdict::new_failure], "FAILED");
  add(tally.verdicts[Verdict::unexpected_pass], "passed unexpectedly");
  add(tally.verdicts[Verdict::known] - tally.outcomes[Outcome::skipped], "known");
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
  std::map<std::string, size_t> per_lane;
  for (const Result& result : report.results) {
    if (result.verdict == Verdict::unexpected_pass && ++per_lane[result.lane] <= max_listed)
      text += "\n" + describe_result(report, result);
  }
  for (const auto& [lane, count] : per_lane) {
    if (count > max_listed)
      text += formatted("\n{} has {} more unexpected passes in the report.\n", printable(lane), count - max_listed);
  }
  return text;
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

std::string list_attempts(const Result& result) {
  Strings outcomes;
  for (const Attempt& attempt : result.attempts) outcomes.push_back(name_of(attempt.outcome));
  if (outcomes.size() > 8) outcomes.resize(9), outcomes.back() = "...";
  return formatted("  attempts: {} of {} failed ({})\n", result.repeats().failed, result.attempts.size(),
                   joined(outcomes, ", "));
}

}  // namespace

std::string describe_lane(const Lane& lane) {
  std::string text = lane.facts.platform + " " + lane.facts.arch;
  for (const auto& [library, version] : lane.facts.versions) text += formatted(", {} {}", library, version);
  for (const PrecisionClass allowed : lane.precision) text += ", allows " + name_of(allowed);
  if (trimmed(text).empty()) text = "no facts";
  return printable(trimmed(text)) + (lane.simulated ? ", simulated" : "");
}

std::string describe_outcome(const Result& result) {
  const std::string heading = result.verdict == Verdict::ok || result.verdict == Verdict::new_failure
                                  ? name_of(result.outcome)
                                  : formatted("{} ({})", name_of(result.outcome), name_of(result.verdict));
  std::string text = printable(formatted("{} on {}: {}\n", heading, result.lane, result.case_id));
  if (!result.message.empty()) text += indented(result.message.substr(0, 2000), "  ", 30);
  for (const TensorCheck& check : result.checks) {
    if (check.share() > 1 || !is_failure(result.outcome)) text += describe_check(check);
  }
  if (!result.where.empty()) text += indented(result.where, "  where: ", 1);
  if (!result.diagnosis.empty()) text += indented(result.diagnosis, "  diagnosis: ", 1);
  if (!result.route.empty()) text += indented(joined(result.route, "; "), "  route: ", 1);
  if (!result.rule.empty()) text += printable(formatted("  rule: {} ({})\n", result.rule, result.issue));
  if (!result.near_rule.empty()) text += printable(formatted("  rule: {}\n", result.near_rule));
  if (!result.stderr_tail.empty()) text += indented(without_outer_frames(result.stderr_tail), "  stderr| ", 8);
  if (!result.left_changed.empty()) text += indented(describe_settings(result.left_changed), "  left changed: ", 1);
  if (!result.attempts.empty()) text += list_attempts(result);
  if (const std::string cause = describe_cause(result); !cause.empty()) text += indented(cause, "  cause: ", 1);
  return text;
}

std::string describe_result(const Report& report, const Result& result) {
  const std::string command = repro_command(report, result);
  return describe_outcome(result) + (command.empty() ? "" : "  rerun: " + printable(command) + "\n");
}

std::string describe_group(const Report& report, const Group& group) {
  const char* blame = group.fault == Fault::harness ? "Harness fault, not the kernel's: " : "";
  const std::string example = describe_result(report, *report.find(group.cases.front(), group.lane));
  std::string details;
  for (const std::string& line : group_details(group)) details += indented(line, "  ", 1);
  if (group.cases.size() == 1) return blame + example + details;
  return printable(
             formatted("{}{} on {}: {}\n", blame, counted(group.cases.size(), "failure"), group.lane, group.title)) +
         details + "  such as " + example;
}

std::string summarize(const Report& report) {
  std::string text;
  auto tallies = tally_lanes(report);
  for (const Lane& lane : report.lanes) {
    text += formatted("{} ({}): {}\n", printable(lane.name), lane.absent.empty() ? describe_lane(lane) : "absent",
                      lane_counts(tallies[lane.name]));
    text += commonest_refusals(report, lane);
  }
  for (const std::string& problem : infrastructure_problems(report))
    text += "\nInfrastructure: " + printable(problem) + "\n";
  for (const std::string& gap : coverage_gaps(report)) text += "\nLost coverage: " + printable(gap) + "\n";
  return text + list_leaks(report) + list_unexpected_passes(report) + list_groups(report, Fault::harness) +
         list_groups(report, Fault::kernel);
}

}  // namespace attest
