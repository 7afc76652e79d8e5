#include "suites/bisect.h"

#include "base/format.h"
#include "cli/flags.h"
#include "results/groups.h"
#include "results/json_fields.h"
#include "results/status.h"

namespace attest {
namespace {

struct BisectFlags {
  Strings command;
  std::string victim;
  std::string framework;
  BudgetFlags budget{3600};
  double timeout = 1e9;
  bool json = false;
};

bool runs_pytest(const BisectFlags& flags) {
  if (!flags.framework.empty())
    return chosen_words({flags.framework}, {"pytest", "googletest", "gtest"}, "framework")[0] == "pytest";
  return std::ranges::any_of(words(joined(flags.command, " ")), [](const Path& word) {
    return contains({"pytest", "pytest-3", "py.test", "-mpytest"}, word.filename().string());
  });
}

std::string label(const Step& step) { return step.is_import ? "the import of " + step.name : step.name; }

std::string describe(const Bisection& bisection, const Result& result, const std::string& command) {
  const TriageRecord& record = *result.triage;
  if (!record.failed_again()) {
    return formatted("{} did not fail, alone or after its {}{}.\n", bisection.victim,
                     counted(bisection.predecessors, "predecessor"), record.note.empty() ? "" : ": " + record.note);
  }
  std::string text = formatted("{}\n  cause: {}\n", bisection.victim, describe_cause(result));
  for (const std::string& polluter : result.polluters()) text += formatted("  polluter: {}\n", polluter);
  if (!bisection.stopped.empty()) text += formatted("  It stopped early: {}\n", bisection.stopped);
  return text + formatted("  rerun: {}\n{} among {}.\n", command, counted(record.replays, "replay"),
                          counted(bisection.predecessors, "earlier test"));
}

int bisect_suite(const BisectFlags& flags) {
  if (!(flags.timeout > 0)) throw InputError(formatted("--timeout must be above 0, found {}", flags.timeout));
  catch_interrupts();
  const SuiteCommand command(flags.command, flags.timeout, flags.budget.start());
  const auto suite = runs_pytest(flags) ? pytest_suite(command, Installation()) : googletest_suite(command);
  const Bisection bisection = bisect(*suite, flags.victim);
  Result result = joined_result(FoundCause{.cause = bisection.found.cause, .triage = bisection.found.record});
  for (const Step& step : bisection.sequence) result.sequence.push_back(label(step));
  const Steps steps = bisection.sequence.empty() ? Steps(1, {bisection.victim}) : bisection.sequence;
  const Strings words = suite->command_for(steps);
  const std::string rerun = shell_command(words[0], {words.begin() + 1, words.end()});
  const bool failed = result.triage->failed_again();
  const Json json = {{"victim", bisection.victim},       {"cause", failed ? as_json(result.cause) : Json()},
                     {"polluters", result.polluters()},  {"sequence", result.sequence},
                     {"triage", as_json(result.triage)}, {"command", rerun}};
  print(flags.json ? dump(json, 1) + "\n" : printable(describe(bisection, result, rerun)));
  return !bisection.stopped.empty()               ? exit_infrastructure
         : result.cause == Cause::order_dependent ? exit_ok
                                                  : exit_failure;
}

}  // namespace

Command bisect_command() {
  const auto flags = std::make_shared<BisectFlags>();
  return Command{"bisect",
                 "Find the earlier tests that make a test of a pytest or GoogleTest suite fail",
                 {"attest bisect --victim tests/test_a.py::test_parity -- pytest tests",
                  "attest bisect --victim Attention.Parity -- build/kernel_tests"},
                 {{"command", &flags->command, "-- COMMAND", "The command under which it fails", true},
                  {"--victim", &flags->victim, "TEST", "The test that fails", true},
                  {"--framework", &flags->framework, "pytest|googletest", "Default: pytest if the command names it"},
                  {"--timeout", &flags->timeout, "SECONDS", "Limit per run of the command (default: none)"},
                  flags->budget.option("Time to spend"),
                  json_option(flags->json)},
                 [flags](const Invocation&) { return bisect_suite(*flags); }};
}

}  // namespace attest
