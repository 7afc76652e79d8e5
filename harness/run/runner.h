#pragma once

#include <atomic>
#include <functional>
#include <span>

#include "expect/rule.h"
#include "plan/plan.h"
#include "run/memory.h"
#include "run/worker.h"

namespace attest {

struct RunOptions {
  WorkerOptions worker;
  int jobs = 1;
  bool fail_fast = false;
  bool run_skipped = false;
  bool diagnose = true;
};

/// Runs plans on lanes. Each job takes the next case, and tries it on its own worker of every lane.
class Runner {
 public:
  /// Gets each result as it comes, one at a time.
  using Observer = std::function<void(const Result&)>;

  /// Starts one worker of each lane, to learn its facts or why it is absent.
  Runner(std::vector<LaneSpec> specs, const RunOptions& options);

  std::vector<Lane> lanes() const { return lanes_of(specs_); }
  /// Whether any lane would still run a case.
  bool can_run() const;
  /// Exactly one result for each case and lane, even after an interrupt.
  std::vector<Result> run(const std::vector<PlannedCase>& plan, const Rules& rules, const Observer& observe);

 private:
  Worker& worker(size_t job, size_t lane);
  void run_case(const PlannedCase& planned, const Rules& rules, size_t job, std::span<Result> results);
  std::string why_not_run(size_t lane) const;

  std::vector<LaneSpec> specs_;
  RunOptions options_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<std::atomic<bool>> failed_;
  MemoryBudget memory_;
};

}  // namespace attest
