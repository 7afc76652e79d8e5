#include "results/repro_command.h"

namespace attest {

std::string repro_command(const Report& report, const Result& result) {
  constexpr size_t max_ids = 12;
  if (result.is_test()) return "";
  const Lane& lane = report.lane(result.lane);
  if (result.sequence.size() > max_ids && !report.location.empty())
    return shell_command(report.run.program, {"repro", result.case_id, "--from", report.location, "--lane", lane.name});
  Strings arguments = result.sequence.empty() ? Strings{result.case_id} : result.sequence;
  arguments.insert(arguments.begin(), "repro");
  std::ranges::copy(lane.choice.stored(), std::back_inserter(arguments));
  if (result.cause == Cause::flaky) arguments.insert(arguments.end(), {"--repeat", "20"});
  if (result.reused_buffer && result.cause != Cause::flaky) arguments.insert(arguments.end(), {"--repeat", "2"});
  if (result.outcome == Outcome::timeout && report.run.timeout)
    arguments.insert(arguments.end(), {"--timeout", shortest(*report.run.timeout)});
  if (result.outcome == Outcome::timeout && report.run.compile_timeout)
    arguments.insert(arguments.end(), {"--compile-timeout", shortest(*report.run.compile_timeout)});
  Strings variables;
  for (const auto& [name, value] : result.triage && !result.triage->settings.empty() ? portable_env(lane) : TextMap()) {
    if (!lane.settings.contains("env." + name)) variables.push_back(name + "=" + value);
  }
  return (variables.empty() ? "" : shell_command("env", variables) + " ") +
         shell_command(report.run.program, arguments);
}

}  // namespace attest
