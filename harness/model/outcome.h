#pragma once

#include "base/strings.h"
#include "protocol/enum_names.h"

namespace attest {

/// What happened: a fact, whatever the rules say.
enum class Outcome {
  pass,
  mismatch,
  nonfinite,
  corruption,
  nondeterministic,
  accepted_invalid,
  error,
  crash,
  timeout,
  unsupported,
  skipped,
  inconclusive,
  not_run
};
struct OutcomeTraits {
  Outcome value;
  std::string_view name;
  bool is_failure = false;
  bool has_wrong_values = false;  ///< One fault can give any such outcome, depending on the values.
  bool is_of_one_answer = false;  ///< The kernel answered, and the outcome is what that answer was worth.
};

constexpr OutcomeTraits outcome_table[] = {
    {.value = Outcome::pass, .name = "pass", .is_of_one_answer = true},
    {.value = Outcome::mismatch,
     .name = "mismatch",
     .is_failure = true,
     .has_wrong_values = true,
     .is_of_one_answer = true},
    {.value = Outcome::nonfinite,
     .name = "nonfinite",
     .is_failure = true,
     .has_wrong_values = true,
     .is_of_one_answer = true},
    {.value = Outcome::corruption, .name = "corruption", .is_failure = true},
    {.value = Outcome::nondeterministic, .name = "nondeterministic", .is_failure = true, .has_wrong_values = true},
    {.value = Outcome::accepted_invalid, .name = "accepted_invalid", .is_failure = true},
    {.value = Outcome::error, .name = "error", .is_failure = true},
    {.value = Outcome::crash, .name = "crash", .is_failure = true},
    {.value = Outcome::timeout, .name = "timeout", .is_failure = true},
    {.value = Outcome::unsupported, .name = "unsupported"},
    {.value = Outcome::skipped, .name = "skipped"},
    {.value = Outcome::inconclusive, .name = "inconclusive"},
    {.value = Outcome::not_run, .name = "not_run"},
};

constexpr auto enum_names(Outcome) { return names_in_table(outcome_table); }
constexpr const OutcomeTraits& traits_of(Outcome outcome) { return outcome_table[static_cast<size_t>(outcome)]; }
constexpr bool is_failure(Outcome outcome) { return traits_of(outcome).is_failure; }
constexpr bool has_wrong_values(Outcome outcome) { return traits_of(outcome).has_wrong_values; }
constexpr bool is_judged(Outcome outcome) { return outcome == Outcome::pass || is_failure(outcome); }

inline Strings failure_names() {
  Strings names = names_of<Outcome>();
  std::erase_if(names, [](const std::string& name) { return !is_failure(*enum_from<Outcome>(name)); });
  return names;
}

}  // namespace attest
