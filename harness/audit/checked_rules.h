#pragma once

#include "expect/rule.h"

namespace attest {

/// What experiments on a lane showed of some failures.
struct Checked {
  std::optional<Condition> when;  ///< Empty if they could not be made, or found nothing.
  std::string indirectly;         ///< The condition of other cases that make a call which meets it.
  const Lane* lane = nullptr;     ///< One of the reports'.
  std::vector<Result> failures;   ///< Those of the same fault.
  std::vector<Case> passes;       ///< Those that meet the condition.
  std::string note;
};

/// The id of the rule that goes with a checked one.
inline std::string companion_id(const std::string& id) { return id + "-unusual"; }

/// A fault may hide in unusual cases, or give NaN or a far larger error there. One rule for all would miss the day of
/// its fix, and excuse NaN on ordinary calls. So those cases get a companion, which says `sometimes`.
struct CheckedRules {
  Rule core;
  std::optional<Rule> companion;
  size_t left_out = 0;  ///< Failures that neither excuses.
};

/// `asked` has the fields that the user gave, and `reported` the failures that they are for.
CheckedRules rules_from(const Checked& checked, const Rule& asked, const std::vector<const Result*>& reported);

}  // namespace attest
