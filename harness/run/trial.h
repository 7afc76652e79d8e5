#pragma once

#include "oracle/oracle.h"
#include "run/worker.h"

namespace attest {

/// One case, tried on any number of lanes with the same inputs and one reference.
class Trial {
 public:
  Trial(const Case& c, bool diagnose) : problem_(make_problem(c)), oracle_(problem_), diagnose_(diagnose) {}

  /// Fills in all of `result` but its names and verdict. Throws Interrupted.
  void run_on(Worker& worker, const Precision& precision, Result& result);

 private:
  bool prime(Worker& worker, const Precision& precision, Result& result);
  void repeat(Worker& worker, const Precision& precision, Result& result);
  void attempt(Worker& worker, const Precision& precision, Result& result);
  void judge(Oracle& oracle, const Outputs& outputs, const Precision& precision, Result& result) const;

  Problem problem_;
  Oracle oracle_;
  bool diagnose_;
  std::unique_ptr<Trial> primer_;
};

}  // namespace attest
