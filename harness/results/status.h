#pragma once

#include "results/report.h"

namespace attest {

constexpr int exit_ok = 0;
constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_infrastructure = 3;

struct Tally {
  std::map<Outcome, size_t> outcomes;
  std::map<Verdict, size_t> verdicts;
  size_t compared = 0;
  size_t total = 0;

  void add(const Result& result);
  /// Without those that a rule expected to fail.
  size_t passed() { return outcomes[Outcome::pass] - verdicts[Verdict::unexpected_pass]; }
  /// Without those that a rule skips.
  size_t known() { return verdicts[Verdict::known] - outcomes[Outcome::skipped]; }
};

/// By lane name.
std::map<std::string, Tally> tally_lanes(const Report& report);

/// Why the run cannot be green although no kernel is to blame; one sentence each.
Strings infrastructure_problems(const Report& report);

/// What the run should have compared and did not; one sentence each.
Strings coverage_gaps(const Report& report);

/// Such as "28 of 3832 cases compared on 1 lane".
std::string describe_comparisons(const Report& report);

int exit_status(const Report& report);
/// "OK", "FAILED" or "INCOMPLETE".
const char* status_word(int status);

}  // namespace attest
