#include "expect/verdict.h"

namespace attest {
namespace {

template <class Predicate>
const Rule* first(const Matches& matches, Predicate wanted) {
  const auto found = std::ranges::find_if(matches, [&](const Rule* rule) { return wanted(*rule); });
  return found == matches.end() ? nullptr : *found;
}

std::string why_not_excused(const Rule& rule, const Result& result) {
  if (rule.skips()) return rule.id + " skips this case";
  if (std::ranges::count(rule.expect, result.outcome) > 0)
    return rule.id + " matches, but needs the signature '" + rule.signature + "'";
  return rule.id + " matches, but does not expect " + name_of(result.outcome);
}

}  // namespace

Matches matching_rules(const Rules& rules, const Subject& subject) {
  Matches matches;
  for (const Rule& rule : rules) {
    if (rule.matches(subject)) matches.push_back(&rule);
  }
  return matches;
}

const Rule* skipping_rule(const Matches& matches) {
  return first(matches, [](const Rule& rule) { return rule.skips(); });
}

bool excuses(const Rule& rule, const Result& result) {
  return std::ranges::count(rule.expect, result.outcome) > 0 &&
         (contains(result.message, rule.signature) || contains(result.stderr_tail, rule.signature));
}

void assign_verdict(Result& result, const Matches& matches) {
  const Rule* rule = nullptr;
  if (is_failure(result.outcome)) {
    rule = first(matches, [&](const Rule& r) { return excuses(r, result); });
    result.verdict = rule != nullptr ? Verdict::known : Verdict::new_failure;
  } else if (result.outcome == Outcome::pass) {
    rule = first(matches, [](const Rule& r) { return !r.sometimes; });
    result.verdict = rule != nullptr ? Verdict::unexpected_pass : Verdict::ok;
  } else if (result.outcome == Outcome::skipped) {
    rule = skipping_rule(matches);
    result.verdict = Verdict::known;
  } else {
    result.verdict = result.outcome == Outcome::not_run ? Verdict::missing : Verdict::ok;
  }
  const bool near = result.verdict == Verdict::new_failure && !matches.empty();
  result.near_rule = near ? why_not_excused(*matches.front(), result) : "";
  result.rule = rule != nullptr ? rule->id : "";
  result.issue = rule != nullptr ? rule->issue : "";
}

}  // namespace attest
