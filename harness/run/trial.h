#pragma once

#include "oracle/oracle.h"
#include "run/worker.h"

namespace attest {

/// One case, tried on any number of lanes with the same inputs and one reference.
class Trial {
 public:
  explicit Trial(const Case& c) : problem_(make_problem(c)), oracle_(problem_) {}

  /// Fills in all of `result` but its names and verdict. Throws Interrupted.
  void run_on(Worker& worker, Result& result);

 private:
  Problem problem_;
  Oracle oracle_;
};

}  // namespace attest
