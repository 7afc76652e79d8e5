#pragma once

#include "plan/plan.h"
#include "plan/survey.h"

namespace attest {

/// The case that a lane runs for one that was written, and how.
struct Fit {
  Case c;
  Assignment assignment;
};

/// A case that is outside the lane's domain only by its carriers moves to one inside that meets `where`. The same case
/// and domain always give the same answer.
Fit fit_to_domain(const Case& c, const Condition& where, Survey& survey);

}  // namespace attest
