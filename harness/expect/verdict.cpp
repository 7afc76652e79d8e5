#include "expect/verdict.h"

#include "base/format.h"

namespace attest {
namespace {

constexpr std::array memory_faults = {"illegal memory",      "illegal address", "illegal instruction",
                                      "misaligned address",  "device-side",     "launch failure",
                                      "memory access fault", "out of bounds",   "segmentation"};

template <class Predicate>
const Rule* first(const Matches& matches, Predicate wanted) {
  const auto found = std::ranges::find_if(matches, [&](const Rule* rule) { return wanted(*rule); });
  return found == matches.end() ? nullptr : *found;
}

bool spells_out(const Rule& rule, const Result& result) {
  return contains(rule.signatures, headline_of(result)) || contains(rule.signatures, whole_signature_of(result));
}

bool is_confined(const Rule& rule, const Result& result) { return wrong_part(result) <= rule.max_wrong.value_or(1); }

bool is_under_ceiling(const Rule& rule, const Result& result) {
  if (!rule.max_error || !has_wrong_values(result.outcome)) return true;
  if (is_beyond_measure(result)) return spells_out(rule, result);
  return measured_error(result) <= *rule.max_error;
}

// Only the first line of an attempt is kept. A wrong value's wording varies with its size, and the worst is the result.
bool differs_from(const Attempt& attempt, const Result& result) {
  if (attempt.outcome != result.outcome) return true;
  if (has_wrong_values(attempt.outcome) && !result.is_test()) return false;
  return !without_numbers(result.message).starts_with(without_numbers(attempt.message));
}

std::optional<Outcome> unexpected_attempt(const Result& result, const Matches& matches) {
  for (const Attempt& attempt : result.attempts) {
    if (!is_failure(attempt.outcome) || !differs_from(attempt, result)) continue;
    const Result alone = joined_result(Judgement{attempt.outcome, attempt.message});
    const auto expects_it = [&](const Rule& rule) {
      return rule.expects(attempt.outcome) && has_signature(rule, alone);
    };
    if (first(matches, expects_it) == nullptr) return attempt.outcome;
  }
  return std::nullopt;
}

}  // namespace

bool has_signature(const Rule& rule, const Result& result) {
  if (rule.signatures.empty()) return true;
  const std::string plain = without_numbers(result.message);
  return std::ranges::any_of(rule.signatures, [&](const std::string& signature) {
    return contains(result.message, signature) || contains(plain, signature) || contains(result.stderr_tail, signature);
  });
}

bool fails_in_several_ways(const Result& result) {
  return std::ranges::any_of(result.attempts, [&](const Attempt& attempt) {
    return is_failure(attempt.outcome) && differs_from(attempt, result);
  });
}

std::string why_not_excused(const Rule& rule, const Result& result) {
  if (rule.skips()) return rule.id + " skips this case";
  if (!rule.expects(result.outcome)) return rule.id + " matches, but does not expect " + name_of(result.outcome);
  if (!has_signature(rule, result))
    return formatted("{} matches, but needs the signature '{}'", rule.id, joined(rule.signatures, "' or '"));
  if (!is_confined(rule, result))
    return formatted("{} matches, but its max_wrong is {}, and {:.3g} of the elements are wrong", rule.id,
                     *rule.max_wrong, wrong_part(result));
  return formatted("{} matches, but its max_error is {}x the bound, and this error is {}", rule.id,
                   rule.max_error.value_or(0),
                   is_beyond_measure(result) ? "of another kind" : formatted("{:.3g}x", measured_error(result)));
}

Matches matching_rules(const Rules& rules, const Subject& subject) {
  Matches matches;
  for (const Rule& rule : rules) {
    if (rule.matches(subject)) matches.push_back(&rule);
  }
  return matches;
}

const Rule* skipping_rule(const Rules& rules, const Subject& subject) {
  const auto found =
      std::ranges::find_if(rules, [&](const Rule& rule) { return rule.skips() && rule.matches(subject); });
  return found == rules.end() ? nullptr : &*found;
}

bool names_a_memory_fault(const std::string& message) {
  const std::string words = lowercase(message);
  return std::ranges::any_of(memory_faults, [&](const char* fault) { return contains(words, fault); });
}

bool expects_memory_fault(const Rules& rules, const Subject& subject) {
  // A signature such as "aligned" is only a part of the fault's words.
  const auto fits = [](const std::string& signature) {
    return names_a_memory_fault(signature) ||
           std::ranges::any_of(memory_faults, [&](const char* fault) { return contains(fault, signature); });
  };
  return std::ranges::any_of(rules, [&](const Rule& rule) {
    return rule.expects(Outcome::error) && std::ranges::any_of(rule.signatures, fits) && rule.matches(subject);
  });
}

bool excuses(const Rule& rule, const Result& result) {
  return rule.expects(result.outcome) && has_signature(rule, result) && is_under_ceiling(rule, result) &&
         is_confined(rule, result);
}

Ruling ruling_on(const Result& result, const Matches& matches) {
  const auto by = [](Verdict verdict, const Rule* rule) {
    return rule == nullptr ? Ruling{verdict} : Ruling{verdict, rule->id, rule->issue};
  };
  if (result.outcome == Outcome::pass) {
    const Rule* rule = first(matches, [](const Rule& each) { return !each.sometimes; });
    return by(rule != nullptr ? Verdict::unexpected_pass : Verdict::ok, rule);
  }
  if (result.outcome == Outcome::skipped)
    return by(Verdict::known, first(matches, [](const Rule& each) { return each.skips(); }));
  if (!is_failure(result.outcome)) return {result.outcome == Outcome::not_run ? Verdict::missing : Verdict::ok};

  const Rule* rule = first(matches, [&](const Rule& each) { return excuses(each, result); });
  if (rule == nullptr)
    return {.verdict = Verdict::new_failure,
            .near_rule = matches.empty() ? "" : why_not_excused(*matches.front(), result)};
  const std::optional<Outcome> other = unexpected_attempt(result, matches);
  if (!other) return by(Verdict::known, rule);
  return {
      .verdict = Verdict::new_failure,
      .near_rule = formatted("{} matches, but does not expect the {} of another attempt", rule->id, name_of(*other))};
}

}  // namespace attest
