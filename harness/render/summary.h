#pragma once

#include "results/status.h"

namespace attest {

/// What there is to say of a report, which must outlive it. The screen, the page and the annotations render it.
struct Summary {
  const Report& report;
  std::map<std::string, Tally> tallies;  ///< By lane.
  Strings infrastructure;
  Strings lost_coverage;
  Strings leaks;                                              ///< Of flags and variables that calls left changed.
  std::vector<std::vector<const Result*>> unexpected_passes;  ///< By rule.
  std::vector<const Group*> failures;                         ///< In order of harm.
};

Summary summarize(const Report& report);

/// Its title, its condition and its example in full.
std::string describe_group(const Report& report, const Group& group);

}  // namespace attest
