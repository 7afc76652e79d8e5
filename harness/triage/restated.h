#pragma once

#include "expr/condition.h"
#include "model/result.h"

namespace attest {

/// A plainer case that may make the same call as a case does, or as one of its calls. A kernel's fault depends on the
/// call, and a condition sees only the case.
struct Restated {
  std::string way;  ///< Equal for those that are restated alike.
  Case c;
};

std::vector<Restated> restatements_of(const Case& c);

/// The first of them that meets the condition.
std::optional<Restated> restatement_within(const Condition& when, const Case& c);

/// Whether a failure has the symptom of an example, and makes a call that meets the condition of that one's fault.
bool follows_from(const Result& failure, const Result& example, const Condition& when);

}  // namespace attest
