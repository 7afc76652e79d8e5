#pragma once

#include "model/result.h"

// When two failures count as the same one.
namespace attest {

/// The line of its message that says the most.
std::string headline_of(const Result& result);

/// Such as "mismatch in dq" or an error's first line, with every number replaced by N.
std::string symptom_of(const Result& result);

/// Its headline with every number replaced by N, up to the first character that a rule file could not hold.
std::string whole_signature_of(const Result& result);

/// The largest share of a bound among the finite elements of its outputs.
double measured_error(const Result& result);

/// The largest part of an output whose elements fail by themselves.
double wrong_part(const Result& result);

/// Whether its wrong values are of a kind that no size describes: a wrong shape, an output of zeros, a bad dropout
/// mask.
bool is_beyond_measure(const Result& result);

/// Both are failures, and either equal or both of wrong values.
constexpr bool fail_alike(Outcome a, Outcome b) {
  return is_failure(a) && (a == b || (has_wrong_values(a) && has_wrong_values(b)));
}

/// Both have wrong values, or the same error but for its numbers.
bool has_the_symptom_of(const Result& result, const Result& failure);

std::string without_numbers(std::string_view text);

}  // namespace attest
