#pragma once

#include "results/report.h"

namespace attest {

struct LiveBug {
  std::string lane, trigger, neighbour;
  Outcome symptom;
};

/// A bug is found if a case with the trigger fails, and a neighbour without it passes.
void expect_found(const Report& report, const LiveBug& bug);

}  // namespace attest
