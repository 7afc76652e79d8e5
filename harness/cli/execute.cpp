#include "cli/execute.h"

#include "report/progress.h"
#include "run/interrupt.h"
#include "text/date.h"

namespace attest {

RunInfo begin_run(const Invocation& invocation) {
  return {ATTEST_VERSION, invocation.program, invocation.arguments, utc_timestamp()};
}

Report execute(RunInfo run, const std::vector<PlannedCase>& plan, const std::vector<LaneSpec>& specs,
               const Rules& rules, const RunOptions& options, Fuzzing fuzzing) {
  catch_interrupts();
  const auto start = Clock::now();
  Runner runner(specs, options);
  Progress progress(plan.size() * specs.size());
  const auto observe = [&](const Result& result) { progress.add(result); };
  Report report{std::move(run), runner.lanes(), runner.run(plan, rules, observe)};
  for (const auto begun = Clock::now(); fuzzing.fuzzer && seconds_since(begun) < fuzzing.seconds && runner.can_run();) {
    const auto drawn = fuzzing.fuzzer->draw(8 * options.jobs);
    if (drawn.empty()) break;
    std::ranges::move(runner.run(drawn, rules, observe), std::back_inserter(report.results));
  }
  report.run.seconds = seconds_since(start);
  if (!interrupt_signal().empty()) report.run.interrupted = Interrupted().what();
  return report;
}

}  // namespace attest
