#pragma once

#include "run/memory.h"
#include "run/trial.h"

namespace attest {

/// Runs one case for a run, for triage or for shrinking: on any number of workers, with one set of inputs, and within
/// the memory that the jobs share.
class CaseExecutor {
 public:
  CaseExecutor(const Case& c, MemoryBudget& memory, const TrialOptions& options)
      : case_(c), bytes_(bytes_needed(c)), memory_(memory), options_(options) {}

  const Case& tried_case() const { return case_; }
  bool fits() const { return bytes_ <= memory_.total(); }

  /// Waits for memory, and makes the inputs. It does nothing the second time, or if the case is too large.
  void prepare();

  /// `release` is as for Trial::run_on(). The result is redacted, and has no ruling yet. Throws Interrupted.
  Result run_on(Worker& worker, const Lane& lane, Identity identity, const std::function<void()>& release = {});

  double judging_seconds() const { return trial_ ? trial_->judging_seconds() : 0; }

 private:
  const Case& case_;
  double bytes_;
  MemoryBudget& memory_;
  TrialOptions options_;
  std::optional<MemoryBudget::Lease> lease_;
  std::optional<Trial> trial_;
};

}  // namespace attest
