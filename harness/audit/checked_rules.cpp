#include "audit/checked_rules.h"

#include "audit/limits.h"
#include "base/format.h"
#include "expect/verdict.h"
#include "expr/clauses.h"
#include "expr/examples.h"
#include "model/case_id.h"
#include "model/parameter.h"
#include "model/symptom.h"

namespace attest {
namespace {

using Failures = std::vector<const Result*>;

constexpr size_t most_failures_to_start_from = 4;
constexpr size_t least_steady_failures = 30;

Case case_of(const Result* result) { return parse_case_id(result->case_id); }

Failures meeting(const Condition& condition, Failures failures) {
  std::erase_if(failures, [&](const Result* failure) {
    const Case c = case_of(failure);
    return !condition.holds({&c});
  });
  return failures;
}

Rule fitted_to(Rule rule, const std::string& when, const Failures& failures) {
  rule.when = learned_condition(when);
  for (const Result* failure : failures) {
    if (!rule.expects(failure->outcome)) rule.expect.push_back(failure->outcome);
  }
  std::ranges::sort(rule.expect);
  fit_limits(rule, failures, Sample::of_all_sizes);
  return rule;
}

bool has_the_form_of(const Result& failure, const Failures& others) {
  return std::ranges::any_of(others, [&](const Result* other) {
    return other->outcome == failure.outcome && is_beyond_measure(*other) == is_beyond_measure(failure);
  });
}

// Further terms that keep the reported failures, and leave out passes and failures of another form.
std::string core_terms(const Condition& within, const Failures& reported, const Failures& found,
                       const std::vector<Case>& passes) {
  std::vector<Case> wanted, unwanted;
  std::ranges::transform(reported, std::back_inserter(wanted), case_of);
  for (const Result* failure : meeting(within, found))
    (has_the_form_of(*failure, reported) ? wanted : unwanted).push_back(case_of(failure));
  std::ranges::copy_if(passes, std::back_inserter(unwanted), [&](const Case& c) { return within.holds({&c}); });
  if (unwanted.empty()) return "";
  Hints hints{parameter_names()};
  std::erase(hints.names, "seed");
  Examples examples(wanted, unwanted, hints);
  return examples.learner.purify(examples.first(reported.size()), examples.wanted, examples.unwanted).text;
}

bool holds_on_any(const Condition& condition, const std::vector<Case>& cases) {
  return std::ranges::any_of(cases, [&](const Case& c) { return condition.holds({&c}); });
}

// A rule under `sometimes` never notices a fix. So if no terms keep all reported failures and no pass, fewer will do,
// as long as they show that the fault is steady there.
std::string steady_terms(const Condition& within, Failures reported, const Failures& found,
                         const std::vector<Case>& passes) {
  const auto narrowed = [&](const std::string& terms) { return learned_condition(conjunction(within.text(), terms)); };
  std::string for_all = core_terms(within, reported, found, passes);
  if (!holds_on_any(narrowed(for_all), passes)) return for_all;
  std::ranges::stable_sort(reported, std::greater(), [](const Result* failure) { return measured_error(*failure); });
  reported.resize(std::min(reported.size(), most_failures_to_start_from));
  const size_t all = meeting(within, found).size();
  for (const Result* failure : reported) {
    const std::string terms = core_terms(within, {failure}, found, passes);
    const size_t covered = meeting(narrowed(terms), found).size();
    const bool is_steady = covered >= least_steady_failures && 3 * covered >= all;
    if (is_steady && !holds_on_any(narrowed(terms), passes)) return terms;
  }
  return for_all;
}

}  // namespace

CheckedRules rules_from(const Checked& checked, const Rule& asked, const Failures& reported) {
  const std::string when = checked.when.value().text();
  Failures found = reported;
  for (const Result& failure : checked.failures) {
    if ((asked.expect.empty() || asked.expects(failure.outcome)) && has_signature(asked, failure))
      found.push_back(&failure);
  }
  const Condition ordinary = learned_condition(conjunction(when, "ordinary"));
  const bool has_ordinary = !meeting(ordinary, reported).empty();
  const Condition& within = has_ordinary ? ordinary : *checked.when;
  const Failures kept = meeting(within, meeting(within, reported).empty() ? found : reported);
  const std::string narrowing =
      conjunction(steady_terms(within, kept, found, checked.passes), has_ordinary ? "ordinary" : "");
  const Condition core = learned_condition(conjunction(when, narrowing));

  Failures inside, outside;
  size_t left_out = 0;
  for (const Result* failure : found) {
    const Case c = case_of(failure);
    if (!core.holds({&c}))
      outside.push_back(failure);
    else if (has_the_form_of(*failure, kept))
      inside.push_back(failure);
    else
      ++left_out;
  }
  CheckedRules rules{.core = fitted_to(asked, core.text(), inside), .left_out = left_out};
  rules.core.sometimes = holds_on_any(core, checked.passes);
  if (outside.empty()) return rules;

  Strings alternatives = {checked.indirectly};
  if (!narrowing.empty())
    alternatives.insert(alternatives.begin(),
                        conjunction(when, narrowing == "ordinary" ? "not ordinary" : formatted("not ({})", narrowing)));
  std::erase(alternatives, "");
  if (alternatives.empty()) return rules;
  rules.companion = fitted_to(asked, joined(alternatives, " or "), outside);
  rules.companion->sometimes = true;
  return rules;
}

}  // namespace attest
