#pragma once

#include "expect/rule.h"

namespace attest {

using Matches = std::vector<const Rule*>;

Matches matching_rules(const Rules& rules, const Subject& subject);

/// The first of them that says `skip`, or null.
const Rule* skipping_rule(const Matches& matches);

/// Whether the rule expects this very failure.
bool excuses(const Rule& rule, const Result& result);

/// Sets the verdict, and the rule that decided it, from the outcome and the rules that match the case and lane.
void assign_verdict(Result& result, const Matches& matches);

}  // namespace attest
