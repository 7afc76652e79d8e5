#pragma once

#include "oracle/oracle.h"
#include "run/worker.h"

namespace attest {

/// How closely outputs are looked at. With `none` they pass: the case runs only for the state that it leaves.
enum class Scrutiny { none, judge, diagnose };

/// One case, tried on any number of lanes with the same inputs and one reference.
class Trial {
 public:
  Trial(const Case& c, Scrutiny scrutiny) : problem_(make_problem(c)), oracle_(problem_), scrutiny_(scrutiny) {}

  /// Fills in all of `result` but its names and verdict. Throws Interrupted.
  void run_on(Worker& worker, const Precision& precision, Result& result);

 private:
  bool prime(Worker& worker, const Precision& precision, Result& result);
  void repeat(Worker& worker, const Precision& precision, Result& result);
  void attempt(Worker& worker, const Precision& precision, Result& result);
  void judge(Oracle& oracle, const Outputs& outputs, const Precision& precision, Result& result) const;

  Problem problem_;
  Oracle oracle_;
  Scrutiny scrutiny_;
  std::unique_ptr<Trial> primer_;
};

}  // namespace attest
