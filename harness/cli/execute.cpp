#include "cli/execute.h"

#include <ctime>

#include "report/progress.h"
#include "run/interrupt.h"

namespace attest {

RunInfo begin_run(const Invocation& invocation) {
  const std::time_t now = std::time(nullptr);
  char stamp[32];
  std::strftime(stamp, sizeof stamp, "%FT%TZ", std::gmtime(&now));
  return {ATTEST_VERSION, invocation.program, invocation.arguments, stamp};
}

Report execute(RunInfo run, const std::vector<PlannedCase>& plan, const std::vector<LaneSpec>& specs,
               const Rules& rules, const RunOptions& options) {
  catch_interrupts();
  const auto start = Clock::now();
  Runner runner(specs, options);
  Progress progress(plan.size() * specs.size());
  Report report{std::move(run), runner.lanes(),
                runner.run(plan, rules, [&](const Result& result) { progress.add(result); })};
  report.run.seconds = seconds_since(start);
  if (!interrupt_signal().empty()) report.run.interrupted = Interrupted().what();
  return report;
}

}  // namespace attest
