#pragma once

#include "oracle/oracle.h"
#include "run/worker.h"

namespace attest {

/// How closely outputs are looked at. With `none` they pass: the case runs only for the state that it leaves.
enum class Scrutiny { none, judge, diagnose };

/// One case, tried on any number of lanes with the same inputs and one reference.
class Trial {
 public:
  Trial(const Case& c, Scrutiny scrutiny, bool with_digests = false)
      : problem_(make_problem(c)), oracle_(problem_), scrutiny_(scrutiny), with_digests_(with_digests) {}

  /// Fills in all of `result` but its names and verdict. Throws Interrupted.
  void run_on(Worker& worker, const Precision& precision, Result& result);

 private:
  void run_calls(Worker& worker, const Precision& precision, Result& result);
  bool prime(Worker& worker, const Precision& precision, Result& result);
  void repeat(Worker& worker, const Precision& precision, Result& result);
  void attempt(Worker& worker, const Precision& precision, Result& result);
  void judge(Oracle& oracle, const Outputs& outputs, const Precision& precision, Result& result);

  Problem problem_;
  Oracle oracle_;
  Scrutiny scrutiny_;
  bool with_digests_;
  Outputs first_outputs_;  ///< With digests: what later lanes are compared with.
  std::unique_ptr<Trial> primer_;
};

}  // namespace attest
