#pragma once

#include <future>

#include "oracle/oracle.h"
#include "plan/plan.h"
#include "run/gpu_judgement.h"
#include "worker/pool.h"

namespace attest {

/// --oracle
enum class OracleChoice { automatic, cpu, gpu };
constexpr auto enum_names(OracleChoice) { return name_list("auto", "cpu", "gpu"); }

/// Workers that compute the plain reference on a GPU. They can only pass a result: whatever fails, or comes near the
/// bound, is left to the CPU oracle, which also checks a part of each pass.
class GpuOracle {
 public:
  /// Starts in the background. Null if it would be of no use for the plan.
  static std::unique_ptr<GpuOracle> for_plan(const std::vector<PlannedCase>& plan, OracleChoice choice,
                                             const LaneOptions& lanes);

  GpuOracle(LaneSpec spec, OracleChoice choice, size_t workers);

  /// Waits until it has started. Empty if it can be used.
  std::string why_absent() const;
  /// Throws std::runtime_error if `oracle` disagrees, and passes nothing from then on.
  std::optional<Judgement> try_to_pass(Oracle& oracle, const Outputs& outputs, const Precision& precision);
  bool is_distrusted() const { return is_distrusted_; }
  /// Ends its workers, and says what it did; nothing if nothing was asked of it.
  std::string finish();

 private:
  void start(size_t workers);
  void warm_up(size_t workers);
  std::optional<Judgement> ask(const Problem& problem, const Outputs& outputs, const Precision& precision);
  bool is_worth_sending(const Case& c, const Precision& precision) const;
  bool is_due_for_whole_check(const Case& c);

  LaneSpec spec_;
  OracleChoice choice_;
  GpuReach reach_ = GpuReach::dense;
  std::unique_ptr<WorkerPool> pool_;
  std::atomic<int64_t> asked_ = 0, passed_ = 0, whole_checks_ = 0;
  std::array<std::atomic<int64_t>, 4> small_passes_{};  ///< Forward, with gradients, ragged, and quantised.
  std::atomic<size_t> asking_ = 0;
  std::atomic<bool> is_distrusted_ = false;
  std::atomic<int> failures_ = 0;
  std::string first_failure_;
  std::promise<void> has_hello_;
  std::shared_future<void> started_ = has_hello_.get_future();
  std::future<void> warming_;
};

}  // namespace attest
