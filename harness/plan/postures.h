#pragma once

#include "plan/carriers.h"

// The small calls among which a survey looks for one that a lane answers, the likeliest first.
namespace attest {

const std::vector<Case>& unquantised_candidates();
/// For a lane that may take no unquantised call.
const std::vector<Case>& quantised_candidates();
/// In another format, and like a call that the lane is known to take.
std::vector<Case> candidates_near(const Case& base, Format format);

}  // namespace attest
