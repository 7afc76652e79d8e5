#pragma once

#include "model/case_id.h"
#include "model/lane.h"
#include "oracle/oracle.h"
#include "run/exchange.h"
#include "run/gpu_oracle.h"
#include "run/known_passes.h"

namespace attest {

/// How closely outputs are looked at. With `none` they pass: the case runs only for the state that it leaves.
enum class Scrutiny { none, judge, diagnose };

struct TrialOptions {
  Scrutiny scrutiny = Scrutiny::diagnose;
  bool with_digests = false;
  // These can spare the CPU oracle some work.
  const KnownPasses* known_passes = nullptr;
  GpuOracle* gpu_oracle = nullptr;
  ReferenceCache* references = nullptr;
};

/// One case, tried on any number of lanes with the same inputs and one reference.
class Trial {
 public:
  Trial(const Case& c, const TrialOptions& options)
      : id_(case_id(c)), problem_(make_problem(c)), oracle_(problem_, options.references), options_(options) {}

  /// It may call `release` once it needs the worker no more, so that another case's kernel can run while this one is
  /// judged. Throws Interrupted.
  Measurement run_on(Worker& worker, const Lane& lane, const std::function<void()>& release = {});

  double judging_seconds() const { return judging_seconds_ + (primer_ ? primer_->judging_seconds_ : 0); }

 private:
  Measurement run_calls(Worker& worker, const Precision& precision);
  Measurement try_invalid_call(Worker& worker);
  Measurement prime(Worker& worker, const Precision& precision);
  Measurement repeat(Worker& worker, const Precision& precision);
  Measurement attempt(Worker& worker, const Precision& precision);
  Judgement judge(Oracle& oracle, const Outputs& outputs, const Precision& precision);
  Judgement decide(Oracle& oracle, const Outputs& outputs, const Precision& precision) const;
  std::string excusing_convention(Oracle& oracle, const Outputs& outputs, const Precision& precision) const;
  Judgement with_mixed_outputs(Judgement judgement, const Request& answered, const Precision& precision);
  OutputBits bits_of(const Outputs& outputs);

  std::string id_;
  Problem problem_;
  Oracle oracle_;
  TrialOptions options_;
  Conventions conventions_;  ///< Of the lane in hand.
  Promises promises_;
  std::function<void()> after_last_call_;
  double judging_seconds_ = 0;
  Outputs first_outputs_;  ///< With digests: what later lanes are compared with.
  std::unique_ptr<Trial> primer_;
};

}  // namespace attest
