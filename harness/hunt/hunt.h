#pragma once

#include "plan/plan.h"
#include "run/runner.h"

namespace attest {

/// One cause of failures.
struct Catch {
  Result smallest;
  std::optional<Condition> when;
  size_t fresh_cases = 0;     ///< Those that met the condition and were judged after it was learned,
  size_t fresh_failures = 0;  ///< and those of them that failed.
  std::string why_unknown;    ///< If it has no condition.
};

struct HuntOptions {
  Selection selection;
  RunOptions run;
  double seconds = 0;
  uint64_t seed = 0;
  size_t max_causes = SIZE_MAX;
  bool as_written = false;
  std::function<void(const Result&)> on_result;
  std::function<void(const Lane&, const Catch&)> on_catch;
};

struct Hunted {
  Lane lane;
  std::vector<Catch> catches;
  size_t compared = 0;
  size_t known = 0;
  std::string problem;  ///< If not empty, why the hunt ended early.
};

/// Searches one lane for failures that no rule knows. One that is found as the time runs out still gets 45 s.
Hunted hunt(const LaneSpec& spec, const Rules& rules, const HuntOptions& options);

}  // namespace attest
