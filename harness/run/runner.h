#pragma once

#include <atomic>
#include <functional>

#include "expect/rule.h"
#include "run/gpus.h"
#include "run/journal.h"
#include "run/memory.h"
#include "run/trial.h"

namespace attest {

struct RunOptions {
  WorkerOptions worker;
  int jobs = 1;
  bool job_per_gpu = false;  ///< Raises `jobs` to the number of GPUs.
  bool fail_fast = false;
  bool run_skipped = false;
  Scrutiny scrutiny = Scrutiny::diagnose;
  bool with_digests = false;
  Journal* journal = nullptr;  ///< Gets each result, and stands in for the cases that it has.
};

/// Runs plans on lanes. Each job takes the next case, and tries it on its own worker of every lane.
class Runner {
 public:
  /// Gets each result as it comes, one at a time.
  using Observer = std::function<void(const Result&)>;

  /// Starts one worker of each lane, to learn its facts or why it is absent.
  Runner(std::vector<LaneSpec> specs, const RunOptions& options);

  std::vector<Lane> lanes() const { return lanes_of(specs_); }
  /// Whether that lane, or else any, would still run a case.
  bool can_run(const std::string& lane = "") const;
  /// If not empty, why no lane would.
  std::string why_stopped() const;
  /// Exactly one result for each case and lane, in the plan's order, even after an interrupt.
  std::vector<Result> run(const std::vector<PlannedCase>& plan, const Rules& rules, const Observer& observe,
                          const std::vector<size_t>& order);

 private:
  /// A job's worker of one lane.
  struct Seat {
    std::unique_ptr<Worker> worker;
    std::optional<int> gpu;
    int64_t start = 0;  ///< Which of the worker's processes `last` is of.
    Turn last;
  };

  void start_lane(size_t index);
  Seat& seat(size_t job, size_t lane);
  void run_case(const PlannedCase& planned, const Rules& rules, size_t job, std::span<Result> results);
  void take_turn(Trial& trial, Seat& seat, const Lane& lane, Result& result);
  std::string why_not_run(size_t lane) const;

  std::vector<LaneSpec> specs_;
  RunOptions options_;
  std::vector<std::vector<Placement>> placements_;  ///< By lane.
  std::vector<std::vector<Seat>> seats_;            ///< By lane, then by job.
  std::vector<std::atomic<bool>> failed_;
  std::atomic<int64_t> processes_ = 0;
  MemoryBudget memory_;
};

}  // namespace attest
