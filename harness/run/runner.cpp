#include "run/runner.h"

#include "expect/verdict.h"
#include "model/case_id.h"
#include "run/interrupt.h"
#include "system/parallel.h"
#include "text/format.h"

namespace attest {

Runner::Runner(std::vector<LaneSpec> specs, const RunOptions& options)
    : specs_(std::move(specs)),
      options_(options),
      placements_(specs_.size()),
      seats_(specs_.size()),
      failed_(specs_.size()) {
  parallel_for(specs_.size(), core_count(), [&](size_t index, size_t) { start_lane(index); });
  std::vector<Lane*> lanes;
  for (size_t index = 0; index < specs_.size(); ++index) {
    lanes.push_back(&specs_[index].lane);
    options_.jobs = std::max<int>(options_.jobs, placements_[index].size());
  }
  for (auto& of_lane : seats_) of_lane.resize(options_.jobs);
  if (options.journal == nullptr) return;
  options.journal->begin(lanes);
  processes_ = options.journal->last_worker();
}

void Runner::start_lane(size_t index) {
  LaneSpec& spec = specs_[index];
  try {
    placements_[index] = place_on_gpus(spec, options_.worker, options_.job_per_gpu ? SIZE_MAX : options_.jobs);
  } catch (const Interrupted& interrupt) {
    spec.lane.absent = formatted("{} while it started", interrupt.what());
  }
}

Runner::Seat& Runner::seat(size_t job, size_t lane) {
  Seat& found = seats_[lane][job];
  if (found.worker) return found;
  Placement& placement = placements_[lane][job % placements_[lane].size()];
  found.gpu = placement.gpu;
  found.worker = job < placements_[lane].size() ? std::move(placement.worker)
                                                : std::make_unique<Worker>(*placement.spec, options_.worker);
  return found;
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

void Runner::take_turn(Trial& trial, Seat& seat, const Lane& lane, Result& result) {
  Worker& worker = *seat.worker;
  worker.start();
  const int64_t start = worker.starts(), calls = worker.calls();
  trial.run_on(worker, {lane.precision.begin(), lane.precision.end()}, result);
  if (worker.calls() == calls) return;
  if (std::exchange(seat.start, start) != start) seat.last = {++processes_};
  ++seat.last.number;
  result.turn = seat.last;
  result.gpu = seat.gpu;
}

void Runner::run_case(const PlannedCase& planned, const Rules& rules, size_t job, std::span<Result> results) {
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
        if (!trial) trial.emplace(c, options_.scrutiny, options_.with_digests);
        take_turn(*trial, seat(job, index), lane, result);
        is_new = result.outcome != Outcome::not_run;
      }
    } catch (const Interrupted& interrupt) {
      conclude(Outcome::not_run, interrupt.what());
    } catch (const std::exception& error) {
      conclude(Outcome::not_run, formatted("the harness failed: {}", error.what()));
      result.blamed = Fault::harness;
      if (const auto& worker = seats_[index][job].worker) worker->stop();
    }
    assign_verdict(result, matching_rules(rules, subject));
    if (result.verdict == Verdict::new_failure) failed_[index] = true;
    if (is_new && journal != nullptr) journal->add(result);
  }
}

std::vector<Result> Runner::run(const std::vector<PlannedCase>& plan, const Rules& rules, const Observer& observe,
                                const std::vector<size_t>& order) {
  std::vector<Result> results(plan.size() * specs_.size());
  std::mutex observing;
  parallel_for(plan.size(), options_.jobs, [&](size_t position, size_t job) {
    const size_t index = order[position];
    const std::span<Result> of_case = std::span(results).subspan(index * specs_.size(), specs_.size());
    run_case(plan[index], rules, job, of_case);
    const std::lock_guard lock(observing);
    for (const Result& result : of_case) observe(result);
  });
  return results;
}

}  // namespace attest
