#pragma once

#include "model/result.h"

// When two failures count as the same one.
namespace attest {

/// The line of its message that says the most.
std::string headline_of(const Result& result);

/// Such as "mismatch in dq" or an error's first line, with every number replaced by N.
std::string symptom_of(const Result& result);

/// One fault can give any of these outcomes, depending on the values.
constexpr bool has_wrong_values(Outcome outcome) {
  return outcome == Outcome::mismatch || outcome == Outcome::nonfinite || outcome == Outcome::nondeterministic;
}

/// Both are failures, and either equal or both of wrong values.
constexpr bool fail_alike(Outcome a, Outcome b) {
  return is_failure(a) && (a == b || (has_wrong_values(a) && has_wrong_values(b)));
}

std::string without_numbers(std::string_view text);

}  // namespace attest
