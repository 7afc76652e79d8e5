#include "audit/evidence.h"

#include "audit/narrow.h"
#include "base/date.h"
#include "base/format.h"
#include "base/yaml_edit.h"
#include "expect/verdict.h"
#include "expr/clauses.h"

namespace attest {
namespace {

using enum Finding::Kind;

// A longer condition that fits the failures of a `sometimes` rule is more likely chance than cause.
constexpr size_t max_terms_for_sometimes = 2;
constexpr size_t max_terms = 50;

}  // namespace

void Evidence::consult(History& history, const Rules& rules) {
  int64_t reported = 0;
  for (const Report& report : reports_) reported = std::max(reported, parse_timestamp(report.run.started).value_or(0));
  history_.emplace(history, table_, rules, reported);
}

// The failures of its kind, whatever their size, and the skipped cases that no run of their lane has tried.
Bits Evidence::still_needed(Rule rule, const Bits& matched) const {
  rule.max_error.reset();
  Bits hidden = table_.hidden(rule, matched);
  if (!rule.skips()) return hidden;
  return hidden |
         table_.without_repeats_of(matched & table_.with(Outcome::skipped), matched & table_.with(Outcome::pass));
}

std::optional<Review> Evidence::review_results(const Rule& rule, const Bits& matched) {
  const RuleRecord record = history_ ? history_->record_of(rule, matched) : RuleRecord(table_.size());
  if (record.flaky.any() && !rule.sometimes && !rule.skips())
    return Review{problem(flaky, rule, "Its cases fail only at times. " + record.flakiness, "sometimes: true")};
  const Bits may_fail_again = record.later | (rule.sometimes ? record.flaky | record.recent : record.flaky);
  const Bits passes = (matched & table_.with(Outcome::pass)) - may_fail_again;
  if (passes.none()) return std::nullopt;
  const Bits needed = still_needed(rule, matched) | may_fail_again;
  const bool may_be_luck = rule.sometimes && (needed.any() || !record.has_failed);
  Narrowing narrowing(rule, table_.subjects(), vocabulary_);
  narrowing.drop_alternatives(needed, passes);
  const Bits left = passes & narrowing.rows();
  const std::string passing = counted(passes.count(), "result") + " that passed";
  Review review{.remove = needed.none() && left.any(), .cases = table_.count_cases(needed)};
  if (needed.none()) {
    const char* then = may_be_luck     ? "It says `sometimes`, so more runs or other machines may differ."
                       : review.remove ? "It can go, unless it serves other lanes."
                                       : "Only its alternatives that no result tried need stay.";
    review.finding = problem(stale, rule,
                             formatted("It matches {} and none that fails as it expects. {}{}", passing,
                                       record.last_failure.empty() ? "" : record.last_failure + " ", then));
  } else {
    const std::optional<Inferred> inferred =
        learner_.infer(needed, left, rule.sometimes ? max_terms_for_sometimes : max_terms);
    if (rule.sometimes && !inferred) return std::nullopt;
    const size_t example = passes.find_first();
    review.finding = problem(
        too_broad, rule,
        formatted("Beside {} that it needs, it matches {}, such as {} on {}.", counted(needed.count(), "result"),
                  passing, table_.result(example).case_id, table_.lane(example).name));
    if (!inferred) {
      review.finding.message += " Some case both passed and failed, or they are too scattered for a condition.";
      review.finding.suggestion = "sometimes: true";
      return review;
    }
    narrowing.require(inferred->text);
  }
  if (!review.remove) review.finding.suggestion = "when: " + yaml_scalar(review.narrower = narrowing.text());
  review.finding.gates = !may_be_luck;
  return review;
}

// Empty if the review gives up no case that has yet to be seen passing.
std::string Evidence::why_too_few(const Rule& rule, const Bits& matched, const Review& review) {
  const size_t tried = table_.count_cases(matched & (table_.failures() | table_.with(Outcome::pass)));
  if (rule.cases && tried < *rule.cases)
    return formatted("It was written for {}, and the reports judge only {}.", counted(*rule.cases, "case"), tried);
  // A rule that has seen all its own cases pass needs no others to go.
  if (rule.cases && review.remove) return "";
  const auto names_its_cases = [](const Report& report) { return report.run.spot_check || report.results.empty(); };
  if (!rule.cases && std::ranges::all_of(reports_, names_its_cases))
    return "The reports hold only cases that were named by id.";
  Vocabulary vocabulary = vocabulary_;
  for (const std::string& word : review.remove ? Strings() : words_in(review.narrower)) vocabulary.declare(word);
  for (ResultTable* others : {&untried_, &wider_}) {
    if (others == &wider_ && !review.remove) continue;
    Bits given_up = others->matching(rule);
    if (!review.remove) given_up -= others->subjects().select(Condition(review.narrower, {}, vocabulary));
    if (given_up.none()) continue;
    const Result& example = others->result(given_up.find_first());
    return formatted("The reports have no verdict on {} that it matches, such as {} on {}.",
                     counted(others->count_cases(given_up), "more case"), example.case_id, example.lane);
  }
  return "";
}

std::optional<Review> Evidence::review(const Rule& rule, const Bits& matched) {
  std::optional<Review> found = review_results(rule, matched);
  if (!found || is_waived_ || (!found->remove && found->narrower.empty())) return found;
  const std::string doubt = why_too_few(rule, matched, *found);
  if (doubt.empty()) return found;
  const size_t passes = (matched & table_.with(Outcome::pass)).count();
  return Review{
      advice(found->finding.kind, rule,
             formatted("It matches {} that passed. {} Add a report that has them, or --partial if they do not matter.",
                       counted(passes, "result"), doubt))};
}

void Evidence::add_findings(const Rule& rule, const Bits& matched, Findings& findings) {
  const std::optional<Review> found = review(rule, matched);
  if (found) findings.push_back(found->finding);
  const Bits failures = matched & table_.failures();
  const std::string seen = "expect: " + Rule{.expect = table_.outcomes_among(failures)}.expect_text();
  if (!rule.skips()) {
    const bool is_stale = found && found->finding.kind == stale;
    if (failures.none() || is_stale || rule.sometimes || table_.excused(rule, failures).any()) return;
    findings.push_back(
        problem(other_failure, rule,
                formatted("It excuses none of the {} that it matches: {}.", counted(failures.count(), "failure"),
                          why_not_excused(rule, table_.result(failures.find_first())))));
  } else if (failures.any() && !failures.intersects(table_.with(Outcome::timeout))) {
    findings.push_back(
        advice(needless_skip, rule,
               "Its cases fail without hanging. As an expected failure it would show when they are fixed.", seen));
  } else if (failures.none() && !rule.names_tests() && !matched.intersects(table_.with(Outcome::pass))) {
    findings.push_back(advice(needless_skip, rule,
                              "Even a crash costs only its own case, so only a hang needs a skip. Audit a report of "
                              "`attest run --run-skipped` to learn the outcome to expect."));
  }
}

}  // namespace attest
