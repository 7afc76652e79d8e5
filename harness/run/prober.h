#pragma once

#include <atomic>
#include <deque>

#include "expect/rule.h"
#include "plan/fitted_plan.h"
#include "worker/worker.h"

namespace attest {

/// Whether a call ended in an assertion or another clean error. A bad access never counts, even if the worker lived.
bool raised_a_check(const Judgement& ending, const Trace& trace);

/// Puts a survey's probes to a worker of their own, so that they leave no state for a case to meet. The answers are
/// kept for as long as the lane's code, facts and environment stay the same.
class Prober {
 public:
  /// `spec` is that of a lane that has started. It and the rules must outlive this.
  Prober(const LaneSpec& spec, const WorkerOptions& options, const Rules& rules);
  Prober(const Prober&) = delete;
  Prober& operator=(const Prober&) = delete;

  Survey& survey() { return survey_; }
  /// On a GPU, where each probe may cost a plan or a compilation, asks side by side what `use` will probably ask.
  void ask_ahead(const std::function<void(Survey&)>& use);
  /// Stores the answers, and ends the worker. A later probe starts another.
  void rest();

 private:
  Reception ask(const Case& probe);
  Reception call(Worker& worker, const Case& probe);
  Reception call_until_sure(Worker& worker, const Case& probe);
  Survey survey_by(Survey::Ask ask) const;

  const LaneSpec& spec_;
  const Rules& rules_;
  WorkerOptions options_;
  Worker worker_;
  Survey survey_;
  Path cache_file_;                           ///< Empty if the lane's code is unknown.
  std::map<std::string, Reception> answers_;  ///< By the probe's id.
  std::map<std::string, Reception> faults_;   ///< Those met ahead. They are not stored for a later run.
  bool has_new_answers_ = false;
  std::atomic<int> timeouts_ = 0;
};

/// The probers of a run's lanes.
class Probers {
 public:
  Probers(const std::vector<LaneSpec>& specs, const WorkerOptions& options, const Rules& rules);

  /// Null for a lane that is absent.
  const Surveys& surveys() const { return surveys_; }
  /// As make_fitted_plan(). Throws Interrupted too.
  std::vector<PlannedCase> fit(const Selection& selection);

 private:
  std::deque<Prober> probers_;
  Surveys surveys_;
};

}  // namespace attest
