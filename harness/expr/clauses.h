#pragma once

#include "expr/condition.h"

namespace attest {

struct Decision {
  bool holds = false;
  /// The clauses that decided, each with the values that it read: "q_len > 64 (q_len is 16)".
  Strings clauses;
};

Decision decide(const Condition& condition, const Subject& subject);

/// A parameter's or fact's value as a condition would spell it. Empty if the subject lacks it or no quote can hold it.
std::string literal_of(const std::string& name, const Subject& subject);
std::string quoted_literal(std::string_view text);

/// Both, with brackets only where they are needed. An empty text is true.
std::string conjunction(const std::string& first, const std::string& second);
/// The bare words of a condition, which need not be known names.
Strings words_in(const std::string& condition);

/// The texts that a condition wants the fact to be: by `==` and `in`, or else by `matches`. None from under a `not`.
Strings values_required(const Term& term, const std::string& fact);
Strings patterns_required(const Term& term, const std::string& fact);

/// The texts that the condition compares this fact with. A pattern gives one text that fits it.
Strings values_compared(const Term& term, const std::string& fact);

}  // namespace attest
