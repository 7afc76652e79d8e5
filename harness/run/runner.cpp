#include "run/runner.h"

#include "base/format.h"
#include "expect/verdict.h"
#include "model/case_id.h"
#include "plan/order.h"
#include "run/prober.h"
#include "system/parallel.h"
#include "worker/interrupt.h"

namespace attest {
namespace {

// Processes take turns on a GPU and each holds memory there. On the CPU, each kernel has threads of its own.
constexpr size_t usual_workers_per_gpu = 3, usual_cpu_workers = 8;

}  // namespace

Runner::Runner(std::vector<LaneSpec> specs, const RunOptions& options)
    : specs_(std::move(specs)), options_(options), pools_(specs_.size()), failed_(specs_.size()) {
  // Fresh pages of shared memory cost more than the copy into them.
  const double spare = memory_.total() / 8 / static_cast<double>(options_.jobs * std::max<size_t>(specs_.size(), 1));
  options_.worker.resident_bytes = std::clamp<int64_t>(std::llround(spare), options_.worker.resident_bytes, 256 << 20);
  const auto start = Clock::now();
  parallel_for(specs_.size(), core_count(), [&](size_t index, size_t) { start_lane(index); });
  spend("start", seconds_since(start));
  std::vector<Lane*> lanes;
  for (LaneSpec& spec : specs_) {
    lanes.push_back(&spec.lane);
    options_.jobs = std::max<int>(options_.jobs, spec.lane.gpus.size());
  }
  // Some are always waiting for the GPU or its driver, and more of them with each lane.
  if (uses_gpu_ && options_.is_automatic) options_.jobs += options_.jobs * std::min<int>(specs_.size(), 4) / 2;
  if (options.journal == nullptr) return;
  options.journal->begin(lanes);
  processes_ = options.journal->last_worker();
}

Runner::~Runner() {
  for (const auto& pool : pools_) {
    if (pool) pool->hang_up();
  }
}

void Runner::start_lane(size_t index) {
  LaneSpec& spec = specs_[index];
  const size_t jobs = options_.jobs;
  try {
    auto placements = place_on_gpus(spec, options_.worker, options_.is_automatic ? SIZE_MAX : jobs);
    WorkerPool::Limits limits{jobs, jobs};
    const bool is_on_gpu = spec.lane.absent.empty() && placements.front().worker->start().gpus > 0;
    if (is_on_gpu) uses_gpu_ = limits.is_on_gpu = true;
    if (options_.is_automatic) {
      limits.usual = is_on_gpu ? usual_workers_per_gpu * placements.size() : usual_cpu_workers;
      limits.when_slow = is_on_gpu ? std::max(limits.usual, jobs) : limits.usual;
      if (spec.compiles) limits.usual = std::max(limits.usual, limits.when_slow / 2);
    }
    pools_[index] = std::make_unique<WorkerPool>(std::move(placements), options_.worker, limits);
  } catch (const Interrupted& interrupt) {
    spec.lane.absent = formatted("{} while it started", interrupt.what());
  }
}

void Runner::spend(const char* stage, double seconds) {
  const std::lock_guard lock(spending_);
  stage_seconds_[stage] += seconds;
}

std::string Runner::why_stopped() const {
  if (!interrupt_signal().empty()) return Interrupted().what();
  return options_.journal != nullptr ? options_.journal->failure() : "";
}

std::string Runner::why_not_run(size_t lane) const {
  if (!specs_[lane].lane.absent.empty()) return "the lane is absent";
  if (std::string reason = why_stopped(); !reason.empty()) return reason;
  return options_.fail_fast && failed_[lane] ? "--fail-fast stopped the lane" : "";
}

bool Runner::can_run(const std::string& lane) const {
  for (size_t i = 0; i < specs_.size(); ++i) {
    if ((lane.empty() || lane == specs_[i].lane.name) && why_not_run(i).empty()) return true;
  }
  return false;
}

Result Runner::take_turn(CaseExecutor& executor, size_t lane, const Identity& identity, bool expects_gpu_fault) {
  auto since = Clock::now();
  const auto lap = [&] { return seconds_since(std::exchange(since, Clock::now())); };
  executor.prepare();
  spend("inputs", lap());
  WorkerPool::Lease seat(*pools_[lane], shape_key(executor.tried_case()));
  spend("wait", lap());
  Worker& worker = *seat->worker;
  worker.expect_gpu_fault(expects_gpu_fault);
  worker.start();
  spend("start", lap());

  const int64_t start = worker.starts(), calls = worker.calls();
  Seating seating;
  const auto release = [&] {
    if (seat && worker.calls() != calls) {
      const bool is_a_new_process = std::exchange(seat->start, start) != start;
      if (is_a_new_process) seat->last = {++processes_};
      ++seat->last.number;
      seating = {seat->last, seat->gpu};
    }
    seat.release();
  };
  const double judged_before = executor.judging_seconds();
  Result result = executor.run_on(worker, specs_[lane].lane, identity, release);
  release();
  result.join(seating);

  const double judging = executor.judging_seconds() - judged_before;
  spend("kernel", result.seconds);
  spend("oracle", judging);
  spend("wait", seat.queued_seconds());
  spend("copies", lap() - result.seconds - judging - seat.queued_seconds());
  return result;
}

// For a case that the journal lacks.
Result Runner::settle(CaseExecutor& executor, const Assignment& assignment, const Identity& identity,
                      Foresight foresight) try {
  if (const std::string reason = why_not_run(assignment.lane); !reason.empty())
    return joined_result(identity, Judgement{Outcome::not_run, reason});
  if (foresight.skip != nullptr) return joined_result(identity, Judgement{Outcome::skipped, foresight.skip->reason});
  if (!assignment.is_called) return joined_result(identity, Judgement{Outcome::unsupported, assignment.outside});
  return take_turn(executor, assignment.lane, identity, foresight.expects_gpu_fault);
} catch (const Interrupted& interrupt) {
  return joined_result(identity, Judgement{Outcome::not_run, interrupt.what()});
} catch (const std::exception& error) {
  if (options_.journal != nullptr && options_.gpu_oracle != nullptr && options_.gpu_oracle->is_distrusted())
    options_.journal->distrust_gpu_oracle();
  return joined_result(
      identity, Judgement{.message = formatted("the harness failed: {}", error.what()), .blamed = Fault::harness});
}

void Runner::run_case(const PlannedCase& planned, const Rules& rules, std::span<Result> results) {
  const Case c = parse_case_id(planned.id);
  CaseExecutor executor(
      c, memory_, {options_.scrutiny, options_.with_digests, options_.known_passes, options_.gpu_oracle, &references_});
  Journal* const journal = options_.journal;
  for (size_t index = 0; index < specs_.size(); ++index) {
    const std::optional<Assignment> assignment = planned.assignment_of(index);
    if (!assignment) continue;
    const Lane& lane = specs_[index].lane;
    const Identity identity{planned.id, lane.name, planned.name};
    Result& result = results[index] = joined_result(identity);
    const Subject subject{&c, &lane, nullptr, &result};
    const Rule* skip = options_.run_skipped ? nullptr : skipping_rule(rules, subject);
    std::optional<Result> earlier;
    if (journal != nullptr && skip == nullptr) earlier = journal->take(planned.id, lane.name);
    const Foresight foresight{skip, uses_gpu_ && expects_memory_fault(rules, subject)};
    result = earlier ? *earlier : settle(executor, *assignment, identity, foresight);
    if (assignment->is_moved) result.moved = true;
    result.join(ruling_on(result, matching_rules(rules, subject)));
    if (result.verdict == Verdict::new_failure && !assignment->outside.empty() && raised_a_check(result, result))
      result = joined_result(identity, Judgement{Outcome::unsupported, assignment->outside}, Seating(result),
                             Ruling{Verdict::ok});
    if (result.verdict == Verdict::new_failure) failed_[index] = true;
    // A machine with more memory may resume the run.
    const bool is_lasting = skip == nullptr && result.outcome != Outcome::not_run && executor.fits();
    if (journal != nullptr && !earlier && is_lasting) journal->add(result);
  }
}

std::vector<Result> Runner::run(const std::vector<PlannedCase>& plan, const Rules& rules, const Observer& observe,
                                const std::vector<size_t>& order, const std::function<bool()>& goes_on) {
  std::vector<Result> results(plan.size() * specs_.size());
  std::mutex observing;
  const std::vector<size_t> turns = side_by_side(plan, order, uses_gpu_ ? options_.jobs : 1);
  parallel_for(plan.size(), options_.jobs, [&](size_t position, size_t) {
    if (goes_on && !goes_on()) return;
    const size_t index = turns[position];
    const std::span<Result> of_case = std::span(results).subspan(index * specs_.size(), specs_.size());
    run_case(plan[index], rules, of_case);
    const std::lock_guard lock(observing);
    for (const Result& result : of_case) {
      if (!result.lane.empty()) observe(result);
    }
  });
  std::erase_if(results, [](const Result& result) { return result.lane.empty(); });
  return results;
}

}  // namespace attest
