#include "audit/evidence.h"

#include <set>

#include "expect/verdict.h"
#include "expr/clauses.h"
#include "text/format.h"

namespace attest {
namespace {

using enum Finding::Kind;

// A longer condition that fits the failures of a `sometimes` rule is more likely chance than cause.
constexpr size_t max_terms_for_sometimes = 2;

}  // namespace

std::vector<Outcome> outcomes_among(const ResultTable& table, const Bits& rows) {
  std::vector<Outcome> outcomes;
  for (const std::string& name : names_of<Outcome>()) {
    if (const Outcome outcome = *enum_from<Outcome>(name); rows.intersects(table.with(outcome)))
      outcomes.push_back(outcome);
  }
  return outcomes;
}

// The failures, and the skipped cases that no run of their lane has tried.
Bits Evidence::still_needed(const Bits& matched) const {
  const auto key = [&](size_t row) {
    return std::tie(table_.lane(row).name, table_.lane(row).facts.arch, table_.result(row).case_id);
  };
  const Bits skipped = matched & table_.with(Outcome::skipped);
  std::set<decltype(key(0))> passed;
  if (skipped.any()) {
    for (const size_t row : members(matched & table_.with(Outcome::pass))) passed.insert(key(row));
  }
  return (matched & table_.failures()) | table_.where(skipped, [&](size_t row) { return !passed.contains(key(row)); });
}

// A rule may list arches or backends that the reports lack. It then loses only those that were seen to pass.
std::string Evidence::exclude_passing_lanes(const Rule& rule, const Bits& needed, Bits& passes) {
  std::string condition;
  for (const std::string fact : {"arch", "platform", "backend", "lane"}) {
    const auto value_in = [&](size_t row) { return std::string(table_.subjects()[row].fact(fact).value_or("")); };
    std::set<std::string> passing, seen;
    for (const size_t row : members(needed)) seen.insert(value_in(row));
    for (const size_t row : members(passes)) {
      if (seen.insert(value_in(row)).second) passing.insert(value_in(row));
    }
    const auto is_unseen = [&](const std::string& value) {
      const TextMap facts = {{fact, value}};
      const Subject known{nullptr, nullptr, &facts};
      return !seen.contains(value) && !contains(value, "*") && may_hold(rule.scope.root(), known) &&
             may_hold(rule.when.root(), known);
    };
    if (passing.empty() || (std::ranges::none_of(values_compared(rule.when.root(), fact), is_unseen) &&
                            std::ranges::none_of(values_compared(rule.scope.root(), fact), is_unseen))) {
      continue;
    }
    Strings literals;
    for (const std::string& value : passing) literals.push_back(quoted_literal(value));
    condition =
        conjunction(condition, literals.size() == 1 ? fact + " != " + literals[0]
                                                    : formatted("{} not in [{}]", fact, joined(literals, ", ")));
    passes = table_.where(passes, [&](size_t row) { return !passing.contains(value_in(row)); });
  }
  return condition;
}

std::optional<Review> Evidence::review(const Rule& rule) {
  const Bits matched = table_.matching(rule);
  Bits passes = matched & table_.with(Outcome::pass);
  if (passes.none()) return std::nullopt;
  const Bits needed = still_needed(matched);
  const std::string example =
      table_.result(passes.find_first()).case_id + " on " + table_.lane(passes.find_first()).name;
  const std::string passing = counted(passes.count(), "result");
  Review review{.narrow_by = exclude_passing_lanes(rule, needed, passes)};
  if (needed.none()) {
    review.remove = passes.any();
    review.finding =
        problem(stale, rule,
                formatted("It matches {} and no failure. {}", passing + " that passed",
                          rule.sometimes  ? "It says `sometimes`, so more runs or other machines may differ."
                          : review.remove ? "It can go."
                                          : "It also names lanes that the reports lack."));
  } else {
    const std::optional<Inferred> inferred = inferrer_.infer(needed, passes);
    if (rule.sometimes && (!inferred || inferred->terms > max_terms_for_sometimes)) return std::nullopt;
    review.finding = problem(too_broad, rule,
                             formatted("Beside {} that it needs, it matches {} that passed, such as {}.",
                                       counted(needed.count(), "result"), passing, example));
    if (inferred) {
      review.narrow_by = conjunction(review.narrow_by, inferred->text);
    } else {
      review.narrow_by.clear();
      review.finding.message += " Some case both passed and failed.";
      review.finding.suggestion = "sometimes: true";
    }
  }
  if (!review.remove && !review.narrow_by.empty())
    review.finding.suggestion = "when: " + conjunction(rule.when.text(), review.narrow_by);
  review.finding.gates = !rule.sometimes;
  return review;
}

void Evidence::add_findings(const Rule& rule, Findings& findings) {
  if (const auto found = review(rule)) findings.push_back(found->finding);
  const Bits matched = table_.matching(rule), failures = matched & table_.failures();
  const std::string seen = "expect: " + Rule{.expect = outcomes_among(table_, failures)}.expect_text();
  if (!rule.skips()) {
    if (failures.none() || rule.sometimes || table_.excused(rule, failures).any()) return;
    findings.push_back(
        problem(other_failure, rule,
                formatted("It excuses none of the {} that it matches: {}.", counted(failures.count(), "failure"),
                          why_not_excused(rule, table_.result(failures.find_first())))));
  } else if (failures.any() && !failures.intersects(table_.with(Outcome::timeout))) {
    findings.push_back(
        advice(needless_skip, rule,
               "Its cases fail without hanging. As an expected failure it would show when they are fixed.", seen));
  } else if (failures.none() && !matched.intersects(table_.with(Outcome::pass))) {
    findings.push_back(advice(needless_skip, rule,
                              "Even a crash costs only its own case, so only a hang needs a skip. Audit a report of "
                              "`attest run --run-skipped` to learn the outcome to expect."));
  }
}

}  // namespace attest
