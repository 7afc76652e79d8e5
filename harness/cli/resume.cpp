#include "cli/resume.h"

#include <unistd.h>

#include "base/format.h"
#include "lanes/trust.h"
#include "results/json.h"
#include "run/journal.h"
#include "system/program.h"

namespace attest {

void become_journals_command(const Path& out, const Invocation& invocation, const Backends& backends, bool is_trusted) {
  const auto recorded = Journal::arguments_in(out);
  if (!recorded) throw InputError(formatted("{} has no journal to resume; name the cases to start anew", out.string()));
  Strings given, taken;
  for (const std::string& argument : invocation.arguments) given.push_back(split(argument, '=').front());
  const std::vector<Option> options = run_command().options;
  for (size_t i = 1; i < recorded->size(); ++i) {
    const std::string& word = (*recorded)[i];
    const std::string flag = split(word, '=').front();
    const auto option = std::ranges::find(options, word, &Option::name);
    const bool has_value = word.starts_with("--") && option != options.end() &&
                           !std::holds_alternative<bool*>(option->target) && i + 1 < recorded->size();
    if (!flag.starts_with("--") || (!contains(given, flag) && flag != "--out" && flag != "--trust"))
      taken.insert(taken.end(), recorded->begin() + i, recorded->begin() + i + 1 + has_value);
    i += has_value;
  }
  if (taken.empty()) return;
  if (!is_trusted) vet_arguments(taken, backends);
  Strings command = {invocation.program};
  command.insert(command.end(), invocation.arguments.begin(), invocation.arguments.end());
  command.insert(command.end(), taken.begin(), taken.end());
  checked(execv("/proc/self/exe", pointers_to(command).data()), "cannot start attest again");
}

void keep_causes(const Path& out, Report& report) try {
  std::map<Turn, Result> triaged;
  for (Result& result : read_earlier_report(out).results) {
    if (result.triage && result.turn) triaged[*result.turn] = std::move(result);
  }
  for (Result& result : report.results) {
    const auto earlier = triaged.find(result.turn.value_or(Turn()));
    if (earlier == triaged.end() || earlier->second.case_id != result.case_id) continue;
    result.join(FoundCause(earlier->second));
  }
} catch (const InputError&) {
  return;  // There is no earlier report, or no whole one.
}

}  // namespace attest
