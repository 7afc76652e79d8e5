#pragma once

#include <atomic>
#include <functional>

#include "expect/rule.h"
#include "run/executor.h"
#include "run/journal.h"
#include "run/memory.h"

namespace attest {

struct RunOptions {
  WorkerOptions worker;
  int jobs = 1;
  bool is_automatic = false;  ///< Then each GPU gets a job, and a lane only as many workers as pay off.
  bool fail_fast = false;
  bool run_skipped = false;
  Scrutiny scrutiny = Scrutiny::diagnose;
  bool with_digests = false;
  Journal* journal = nullptr;  ///< Gets each result, and stands in for the cases that it has.
  const KnownPasses* known_passes = nullptr;
  GpuOracle* gpu_oracle = nullptr;
};

/// Runs plans on lanes. Each job takes the next case, and tries it on a free worker of every lane.
class Runner {
 public:
  /// Gets each result as it comes, one at a time.
  using Observer = std::function<void(const Result&)>;

  /// Starts one worker of each lane, to learn its facts or why it is absent.
  Runner(std::vector<LaneSpec> specs, const RunOptions& options);
  ~Runner();

  const std::vector<LaneSpec>& specs() const { return specs_; }
  std::vector<Lane> lanes() const { return lanes_of(specs_); }
  /// Whether that lane, or else any, would still run a case.
  bool can_run(const std::string& lane = "") const;
  /// If not empty, why no lane would.
  std::string why_stopped() const;
  /// Exactly one result for each case and each of its lanes, in the plan's order, even after an interrupt.
  /// But once `goes_on` is false, no case begins, and the rest have no result.
  std::vector<Result> run(const std::vector<PlannedCase>& plan, const Rules& rules, const Observer& observe,
                          const std::vector<size_t>& order, const std::function<bool()>& goes_on = {});
  /// Summed over the jobs: start, inputs, wait (for a worker or the GPU), copies, kernel and oracle.
  std::map<std::string, double> stage_seconds() const { return stage_seconds_; }

 private:
  /// What the rules say of a call before it is made.
  struct Foresight {
    const Rule* skip = nullptr;
    bool expects_gpu_fault = false;
  };

  void start_lane(size_t index);
  void run_case(const PlannedCase& planned, const Rules& rules, std::span<Result> results);
  Result settle(CaseExecutor& executor, const Assignment& assignment, const Identity& identity, Foresight foresight);
  Result take_turn(CaseExecutor& executor, size_t lane, const Identity& identity, bool expects_gpu_fault);
  void spend(const char* stage, double seconds);
  std::string why_not_run(size_t lane) const;

  std::vector<LaneSpec> specs_;
  RunOptions options_;
  std::vector<std::unique_ptr<WorkerPool>> pools_;  ///< By lane.
  std::vector<std::atomic<bool>> failed_;
  std::atomic<bool> uses_gpu_ = false;
  std::atomic<int64_t> processes_ = 0;
  MemoryBudget memory_;
  ReferenceCache references_;
  std::mutex spending_;
  std::map<std::string, double> stage_seconds_;
};

}  // namespace attest
