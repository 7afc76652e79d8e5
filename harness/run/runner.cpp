#include "run/runner.h"

#include "expect/verdict.h"
#include "model/case_id.h"
#include "report/redaction.h"
#include "run/interrupt.h"
#include "system/parallel.h"
#include "text/format.h"

namespace attest {
namespace {

// Processes take turns on a GPU and each holds memory there. On the CPU, each kernel has threads of its own.
constexpr size_t usual_workers_per_gpu = 3, usual_cpu_workers = 8;

// Deals out the positions as if so many equal stretches of them were walked side by side.
size_t interleaved(size_t position, size_t count, size_t stretches) {
  const size_t stretch = position % stretches;
  return stretch * (count / stretches) + std::min(stretch, count % stretches) + position / stretches;
}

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
  // Some are always waiting for the GPU or its driver.
  if (uses_gpu_ && options_.is_automatic) options_.jobs += options_.jobs / 2;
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
    if (is_on_gpu) uses_gpu_ = true;
    if (options_.is_automatic) {
      limits.usual = is_on_gpu ? usual_workers_per_gpu * placements.size() : usual_cpu_workers;
      limits.when_slow = is_on_gpu ? std::max(limits.usual, jobs) : limits.usual;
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

void Runner::take_turn(Trial& trial, size_t lane, Result& result) {
  auto since = Clock::now();
  const auto lap = [&] { return seconds_since(std::exchange(since, Clock::now())); };
  WorkerPool::Lease seat(*pools_[lane]);
  spend("wait", lap());
  Worker& worker = *seat->worker;
  worker.start();
  spend("start", lap());
  const int64_t start = worker.starts(), calls = worker.calls();
  const auto release = [&] {
    if (seat && worker.calls() != calls) {
      if (std::exchange(seat->start, start) != start) seat->last = {++processes_};
      ++seat->last.number;
      result.turn = seat->last;
      result.gpu = seat->gpu;
    }
    seat.release();
  };
  const double judged_before = trial.judging_seconds();
  trial.run_on(worker, {specs_[lane].lane.precision.begin(), specs_[lane].lane.precision.end()}, result, release);
  release();
  const double judging = trial.judging_seconds() - judged_before;
  spend("kernel", result.seconds);
  spend("oracle", judging);
  spend("copies", lap() - result.seconds - judging);
}

void Runner::run_case(const PlannedCase& planned, const Rules& rules, std::span<Result> results) {
  const Case c = parse_case_id(planned.id);
  const double bytes = bytes_needed(c);
  Journal* const journal = options_.journal;
  std::optional<MemoryBudget::Lease> lease;
  std::optional<Trial> trial;
  for (size_t index = 0; index < specs_.size(); ++index) {
    const Lane& lane = specs_[index].lane;
    const Result blank{.case_id = planned.id, .lane = lane.name, .name = planned.name};
    Result& result = results[index] = blank;
    const auto conclude = [&](Outcome outcome, std::string message) {
      result = blank;
      result.outcome = outcome;
      result.message = std::move(message);
    };
    const Subject subject{&c, &lane, nullptr, &result};
    const Rule* skip = options_.run_skipped ? nullptr : skipping_rule(rules, subject);
    bool is_new = false;
    try {
      if (auto earlier = journal != nullptr && skip == nullptr ? journal->take(planned.id, lane.name) : std::nullopt) {
        result = std::move(*earlier);
      } else if (std::string reason = why_not_run(index); !reason.empty()) {
        conclude(Outcome::not_run, std::move(reason));
      } else if (skip != nullptr) {
        conclude(Outcome::skipped, skip->reason);
      } else if (bytes > memory_.total()) {
        conclude(Outcome::unsupported, memory_.refusal(bytes));
      } else {
        if (!lease) lease.emplace(memory_, bytes);
        if (const auto start = Clock::now(); !trial) {
          trial.emplace(c, options_.scrutiny, options_.with_digests,
                        Shortcuts{options_.known_passes, options_.gpu_oracle, &references_});
          spend("inputs", seconds_since(start));
        }
        take_turn(*trial, index, result);
        is_new = result.outcome != Outcome::not_run;
      }
    } catch (const Interrupted& interrupt) {
      conclude(Outcome::not_run, interrupt.what());
    } catch (const std::exception& error) {
      conclude(Outcome::not_run, formatted("the harness failed: {}", error.what()));
      result.blamed = Fault::harness;
      if (journal != nullptr && options_.gpu_oracle != nullptr && options_.gpu_oracle->is_distrusted())
        journal->distrust_gpu_oracle();
    }
    redact(result);
    assign_verdict(result, matching_rules(rules, subject));
    if (result.verdict == Verdict::new_failure) failed_[index] = true;
    if (is_new && journal != nullptr) journal->add(result);
  }
}

std::vector<Result> Runner::run(const std::vector<PlannedCase>& plan, const Rules& rules, const Observer& observe,
                                const std::vector<size_t>& order) {
  std::vector<Result> results(plan.size() * specs_.size());
  std::mutex observing;
  // Cases that cost a GPU context lie together, and the driver makes one context at a time. Spread over the run, they
  // leave the other jobs something to do.
  const size_t stretches = uses_gpu_ ? options_.jobs : 1;
  parallel_for(plan.size(), options_.jobs, [&](size_t position, size_t) {
    const size_t index = order[interleaved(position, plan.size(), stretches)];
    const std::span<Result> of_case = std::span(results).subspan(index * specs_.size(), specs_.size());
    run_case(plan[index], rules, of_case);
    const std::lock_guard lock(observing);
    for (const Result& result : of_case) observe(result);
  });
  return results;
}

}  // namespace attest
