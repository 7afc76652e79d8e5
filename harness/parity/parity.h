#pragma once

#include "base/named_enum.h"
#include "parity/golden.h"

// Compares the outputs of lanes with each other, or with stored digests. It needs only a judged report.
namespace attest {

BOOST_DEFINE_ENUM_CLASS(Parity, identical, within_bound, blessed, removed, gap, not_compared, drift, defect, lost,
                        absent, harness_error, no_digest);

/// One case on one lane, against the first lane or the golden file.
struct ParityResult {
  std::string case_id;
  std::string lane;
  Parity status = Parity::not_compared;
  std::string message;
};

struct ParityReport {
  std::string against;
  std::vector<ParityResult> results;
  Strings notes;
  Strings problems;  ///< Why it cannot be green although no kernel is to blame.
  Strings unmet_requirements;
  Strings unexpected_passes;  ///< A sentence for each rule.

  size_t count(Parity status) const { return std::ranges::count(results, status, &ParityResult::status); }
  /// Whether it is red for a reason that the run's own results do not show.
  bool has_differences() const { return count(Parity::drift) + count(Parity::lost) + count(Parity::no_digest) > 0; }
  int exit_status() const;
};

ParityReport compare_lanes(const Report& report, bool bitwise);

/// With `bless`, updates `golden` from the outputs that the reference accepts. A lane that compared nothing loses no
/// digest.
ParityReport compare_with_golden(const Report& report, Golden& golden, bool bless);

}  // namespace attest
