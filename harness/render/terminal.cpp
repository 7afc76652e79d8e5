#include "render/terminal.h"

#include "base/format.h"
#include "results/groups.h"
#include "results/repro_command.h"

namespace attest {
namespace {

std::string indented(const std::string& text, const std::string& prefix, size_t max_lines) {
  return prefix + joined(last_lines(printable(trimmed(text)), max_lines), "\n" + prefix) + "\n";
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

std::string list_attempts(const Result& result) {
  Strings outcomes;
  for (const Attempt& attempt : result.attempts) outcomes.push_back(name_of(attempt.outcome));
  if (outcomes.size() > 8) {
    outcomes.resize(8);
    outcomes.emplace_back("...");
  }
  return formatted("  attempts: {} of {} failed ({})\n", result.repeats().failed, result.attempts.size(),
                   joined(outcomes, ", "));
}

}  // namespace

std::string describe_lane(const Lane& lane) {
  std::string text = lane.facts.platform + " " + lane.facts.arch;
  for (const auto& [library, version] : lane.facts.versions) text += formatted(", {} {}", library, version);
  for (const PrecisionClass allowed : lane.precision) text += ", allows " + name_of(allowed);
  for (const auto& [name, value] : lane.conventions) text += formatted(", {}={}", name, value);
  for (const Promise promise : parse_promises(lane.choice.promises)) text += ", promises " + name_of(promise);
  if (lane.gpus.size() > 1) text += ", on " + counted(lane.gpus.size(), "GPU");
  if (!lane.choice.wrap.empty()) text += ", under " + lane.choice.wrap;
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
  if (!result.diagnosis.empty()) text += indented(result.diagnosis.text, "  diagnosis: ", 1);
  if (!result.convention.empty())
    text += printable(formatted("  edge: --convention {}=any would excuse it\n", result.convention));
  if (!result.route.empty()) text += indented(joined(result.route, "; "), "  route: ", 1);
  if (result.gpu) text += formatted("  gpu: {}\n", *result.gpu);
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

}  // namespace attest
