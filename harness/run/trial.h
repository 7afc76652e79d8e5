#pragma once

#include "oracle/oracle.h"
#include "run/gpu_oracle.h"
#include "run/known_passes.h"

namespace attest {

/// How closely outputs are looked at. With `none` they pass: the case runs only for the state that it leaves.
enum class Scrutiny { none, judge, diagnose };

/// What a run has that can spare the CPU oracle some work.
struct Shortcuts {
  const KnownPasses* known_passes = nullptr;
  GpuOracle* gpu_oracle = nullptr;
  ReferenceCache* references = nullptr;
};

/// One case, tried on any number of lanes with the same inputs and one reference.
class Trial {
 public:
  Trial(const Case& c, Scrutiny scrutiny, bool with_digests = false, Shortcuts shortcuts = {})
      : problem_(make_problem(c)),
        oracle_(problem_, shortcuts.references),
        scrutiny_(scrutiny),
        with_digests_(with_digests),
        shortcuts_(shortcuts) {}

  /// Fills in all of `result` but its names and verdict. It may call `release` once it needs the worker no more, so
  /// that another case's kernel can run while this one is judged. Throws Interrupted.
  void run_on(Worker& worker, const Precision& precision, Result& result, const std::function<void()>& release = {});
  double judging_seconds() const { return judging_seconds_ + (primer_ ? primer_->judging_seconds_ : 0); }

 private:
  void run_calls(Worker& worker, const Precision& precision, Result& result);
  bool prime(Worker& worker, const Precision& precision, Result& result);
  void repeat(Worker& worker, const Precision& precision, Result& result);
  void attempt(Worker& worker, const Precision& precision, Result& result);
  void judge(Oracle& oracle, const Outputs& outputs, const Precision& precision, Result& result);
  Judgement decide(Oracle& oracle, const Outputs& outputs, const Precision& precision, Result& result) const;

  Problem problem_;
  Oracle oracle_;
  Scrutiny scrutiny_;
  bool with_digests_;
  Shortcuts shortcuts_;
  std::function<void()> after_last_call_;
  double judging_seconds_ = 0;
  Outputs first_outputs_;  ///< With digests: what later lanes are compared with.
  std::unique_ptr<Trial> primer_;
};

}  // namespace attest
