#include "cli/execute.h"

#include "base/date.h"
#include "plan/order.h"
#include "render/progress.h"
#include "results/attempts.h"
#include "results/redaction.h"
#include "worker/interrupt.h"

namespace attest {
namespace {

void void_gpu_passes(Report& report) {
  for (Result& result : report.results) {
    if (result.judged_by != Shortcut::gpu_oracle) continue;
    result = joined_result(Identity(result),
                           Judgement{Outcome::not_run, "the GPU oracle passed it, and was then found wrong"});
  }
}

}  // namespace

RunInfo begin_run(const Invocation& invocation) {
  return {.attest_version = ATTEST_VERSION,
          .program = invocation.program,
          .arguments = invocation.arguments,
          .started = utc_timestamp()};
}

RunInfo with_timeouts(RunInfo run, const WorkerOptions& options) {
  run.timeout = options.timeout;
  if (options.compile_timeout != WorkerOptions().compile_timeout) run.compile_timeout = options.compile_timeout;
  return run;
}

Report execute(RunInfo run, const std::vector<PlannedCase>& plan, const std::vector<LaneSpec>& specs,
               const Rules& rules, const RunOptions& options, Fuzzing fuzzing) {
  catch_interrupts();
  const auto start = Clock::now();
  run = with_timeouts(std::move(run), options.worker);
  Runner runner(specs, options);
  Progress progress(plan.size() * specs.size() * run.rounds, "results");
  ResultMerger merger;
  const auto observe = [&](const Result& result) { progress.add(result.verdict == Verdict::new_failure); };
  for (int round = 0; round < run.rounds; ++round) {
    for (Result& result : runner.run(plan, rules, observe, running_order(plan, run.shuffle, round))) {
      // The merger keeps an earlier attempt in its place, which would hide the gap.
      if (round > 0 && result.outcome == Outcome::not_run && runner.can_run(result.lane))
        run.interrupted = "a repeat did not run: " + result.message;
      merger.add(std::move(result));
    }
  }
  for (const auto begun = Clock::now(); fuzzing.fuzzer && seconds_since(begun) < fuzzing.seconds && runner.can_run();) {
    const auto drawn = fuzzing.fuzzer->draw(8 * options.jobs);
    if (drawn.empty()) break;
    for (Result& result : runner.run(drawn, rules, observe, running_order(drawn))) merger.add(std::move(result));
  }
  run.seconds = seconds_since(start);
  run.stage_seconds = runner.stage_seconds();
  if (options.gpu_oracle != nullptr) run.gpu_oracle = options.gpu_oracle->finish();
  if (std::string reason = runner.why_stopped(); !reason.empty()) run.interrupted = std::move(reason);
  redact(run);
  Report report{std::move(run), runner.lanes(), merger.finish()};
  if (options.gpu_oracle != nullptr && options.gpu_oracle->is_distrusted()) void_gpu_passes(report);
  return report;
}

}  // namespace attest
