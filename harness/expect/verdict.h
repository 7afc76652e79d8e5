#pragma once

#include "expect/rule.h"

namespace attest {

using Matches = std::vector<const Rule*>;

Matches matching_rules(const Rules& rules, const Subject& subject);

/// The first rule that matches and says `skip`, or null.
const Rule* skipping_rule(const Rules& rules, const Subject& subject);

/// Such a fault costs a GPU's context.
bool names_a_memory_fault(const std::string& message);
bool expects_memory_fault(const Rules& rules, const Subject& subject);

/// Also if the rule has none.
bool has_signature(const Rule& rule, const Result& result);
/// Whether the rule expects this very failure.
bool excuses(const Rule& rule, const Result& result);
/// For a failure that it matches and does not excuse.
std::string why_not_excused(const Rule& rule, const Result& result);

Ruling ruling_on(const Result& result, const Matches& matches);

/// Whether some attempt failed with another outcome than the result's. Its verdict then needs every matching rule.
bool fails_in_several_ways(const Result& result);

}  // namespace attest
