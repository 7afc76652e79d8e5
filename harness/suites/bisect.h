#pragma once

#include "suites/test_suite.h"
#include "triage/investigation.h"

namespace attest {

struct Bisection {
  std::string victim;
  size_t predecessors = 0;
  Investigation found;
  Steps sequence;       ///< For `order_dependent`: the polluters, and then the victim.
  std::string stopped;  ///< If not empty, why it ended early.
};

/// Finds the earlier steps after which a test fails. `victim` is its name in the runner or in an ingested report, or
/// an end of that which no other test has. Throws InputError or Interrupted.
Bisection bisect(TestSuite& suite, const std::string& victim);

}  // namespace attest
