#include "cli/execute.h"

#include "base/date.h"
#include "lanes/torch_bugs.h"
#include "plan/order.h"
#include "render/progress.h"
#include "results/attempts.h"
#include "results/merge.h"
#include "results/redaction.h"
#include "run/prober.h"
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

struct MovedPlan {
  std::vector<PlannedCase> whole;  ///< Of all shards.
  std::vector<PlannedCase> own;
};

// After an interrupt, the cases as they were written are reported as not run.
std::optional<MovedPlan> move_plan(Probers& probers, const Selection& selection) try {
  MovedPlan moved{probers.fit(selection)};
  std::ranges::copy_if(moved.whole, std::back_inserter(moved.own),
                       [&](const PlannedCase& each) { return selection.shard.holds(each.id); });
  return moved;
} catch (const Interrupted&) {
  return std::nullopt;
}

std::vector<PlannedCase> draw(Fuzzer& fuzzer, size_t count, const Surveys& surveys) try {
  return fuzzer.draw(count, surveys);
} catch (const Interrupted&) {
  return {};
}

void note_domains(std::vector<Lane>& lanes, const Probers& probers, const std::vector<PlannedCase>& whole,
                  const std::string& written_digest) {
  for (size_t i = 0; i < lanes.size(); ++i) {
    if (const Survey* survey = probers.surveys()[i]) lanes[i].domain = survey->domain();
    if (const std::string digest = lane_digest(whole, i); digest != written_digest) lanes[i].plan = digest;
  }
}

Path checkout_around(const Path& folder) {
  std::error_code ignored;
  for (Path top = folder; top.has_relative_path(); top = top.parent_path()) {
    if (exists(top / ".git", ignored)) return top;
  }
  return folder;
}

size_t count_results(const std::vector<PlannedCase>& plan, size_t lanes) {
  size_t count = 0;
  for (const PlannedCase& planned : plan) count += planned.assignments.empty() ? lanes : planned.assignments.size();
  return count;
}

}  // namespace

RunInfo begin_run(const Invocation& invocation) {
  const Path here = std::filesystem::current_path(), checkout = checkout_around(here);
  // A report gives away no path that its arguments do not.
  const bool is_named = contains(joined(invocation.arguments, " "), checkout.string() + "/");
  return {.attest_version = ATTEST_VERSION,
          .program = invocation.program,
          .arguments = invocation.arguments,
          .started = utc_timestamp(),
          .checkout = is_named ? checkout : Path(),
          .folder = here == checkout ? Path() : here.lexically_relative(checkout)};
}

RunInfo with_timeouts(RunInfo run, const WorkerOptions& options) {
  run.timeout = options.timeout;
  if (options.compile_timeout != WorkerOptions().compile_timeout) run.compile_timeout = options.compile_timeout;
  return run;
}

Report execute(RunInfo run, const std::vector<PlannedCase>& written, const std::vector<LaneSpec>& specs,
               const Rules& rules, const RunOptions& options, Extras& extras) {
  catch_interrupts();
  const auto start = Clock::now();
  run = with_timeouts(std::move(run), options.worker);
  Runner runner(specs, options);
  std::optional<Probers> probers;
  if (extras.to_move || extras.fuzzer_moves) probers.emplace(runner.specs(), options.worker, rules);
  const auto probing_start = Clock::now();
  const std::optional<MovedPlan> moved = extras.to_move ? move_plan(*probers, *extras.to_move) : std::nullopt;
  extras.has_moved = moved.has_value();
  const double probing_seconds = seconds_since(probing_start);
  const std::vector<PlannedCase>& plan = moved ? moved->own : written;
  std::vector<Lane> lanes = runner.lanes();
  if (moved) note_domains(lanes, *probers, moved->whole, run.plan);
  Progress progress(count_results(plan, specs.size()) * run.rounds, "results");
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
  for (const auto begun = Clock::now();
       extras.fuzzer && seconds_since(begun) < extras.fuzz_seconds && runner.can_run();) {
    const auto drawn = draw(*extras.fuzzer, 8 * options.jobs, probers ? probers->surveys() : Surveys());
    if (drawn.empty()) break;
    extras.drawn += drawn.size();
    for (Result& result : runner.run(drawn, rules, observe, running_order(drawn))) merger.add(std::move(result));
  }
  run.seconds = seconds_since(start);
  run.stage_seconds = runner.stage_seconds();
  if (moved) run.stage_seconds["probes"] = probing_seconds;
  if (options.gpu_oracle != nullptr) run.gpu_oracle = options.gpu_oracle->finish();
  if (std::string reason = runner.why_stopped(); !reason.empty()) run.interrupted = std::move(reason);
  redact(run);
  Report report{std::move(run), std::move(lanes), merger.finish()};
  if (moved && report.run.shard_count > 1) note_positions(report, moved->whole);
  if (options.gpu_oracle != nullptr && options.gpu_oracle->is_distrusted()) void_gpu_passes(report);
  diagnose_torch_bugs(report);
  return report;
}

Report execute(RunInfo run, const std::vector<PlannedCase>& plan, const std::vector<LaneSpec>& specs,
               const Rules& rules, const RunOptions& options) {
  Extras none;
  return execute(std::move(run), plan, specs, rules, options, none);
}

}  // namespace attest
