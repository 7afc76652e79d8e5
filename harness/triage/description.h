#pragma once

#include "triage/region.h"

namespace attest {

/// A region, and the cases in it or near it that the fault was seen to strike.
struct Strikes {
  Region region;
  std::vector<Case> cases;
  std::map<std::string, int64_t> periods;  ///< Beside those of the region's needs.
};

/// A short condition that holds on all those cases. It may hold on passes too, where only luck or the values hid the
/// fault.
Condition describe_strikes(const std::vector<Strikes>& all, const std::vector<Case>& passes);

/// A condition for the failures that meet `when` only once they are restated, and for the `others` that are restated
/// in the same ways. Empty if there is no such failure.
std::string describe_indirect_cases(const Condition& when, const std::vector<Case>& failures,
                                    const std::vector<Case>& others);

}  // namespace attest
