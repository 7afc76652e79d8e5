#include "expect/verdict.h"

#include "expect/rule_file.h"
#include "support/checks.h"

namespace attest {
namespace {

using enum Outcome;
using enum Verdict;

Rules rules_with(const std::string& fields, const std::string& scope = "true") {
  const std::string text =
      "version: 1\nwhen: " + scope + "\nrules:\n- {id: r, when: q_len == 16, issue: a/b#1, reason: x, " + fields + "}";
  return read_rule_file(start_of_text("r.yaml", text), lane_vocabulary({}, {})).rules;
}

Verdict verdict_of(Outcome outcome, const Rules& rules, const std::string& message = "") {
  const Case c;
  const Lane lane{.facts = {"cpu"}};
  Result result = joined_result(Judgement{outcome, message});
  result.join(ruling_on(result, matching_rules(rules, {&c, &lane})));
  return result.verdict;
}

TEST(Verdict, WithoutRulesFollowsTheOutcome) {
  for (const Outcome outcome : {pass, unsupported, inconclusive}) EXPECT_EQ(verdict_of(outcome, {}), ok);
  for (const Outcome outcome :
       {mismatch, nonfinite, corruption, nondeterministic, accepted_invalid, error, crash, timeout}) {
    EXPECT_EQ(verdict_of(outcome, {}), new_failure);
  }
  EXPECT_EQ(verdict_of(not_run, {}), missing);
}

TEST(Verdict, ARuleExcusesOnlyItsOwnOutcomeSignatureAndScope) {
  EXPECT_EQ(verdict_of(mismatch, rules_with("expect: mismatch")), known);
  EXPECT_EQ(verdict_of(nonfinite, rules_with("expect: mismatch")), new_failure);
  EXPECT_EQ(verdict_of(crash, rules_with("expect: mismatch")), new_failure);
  EXPECT_EQ(verdict_of(error, rules_with("expect: error, signature: in_ptr0"), "no in_ptr0 here"), known);
  EXPECT_EQ(verdict_of(error, rules_with("expect: error, signature: in_ptr0"), "other"), new_failure);
  EXPECT_EQ(verdict_of(error, rules_with("expect: error", "platform == 'rocm'")), new_failure);
}

TEST(Verdict, ARuleForetellsAMemoryFaultIfItsSignatureFitsOne) {
  const Case c;
  const Lane lane{.facts = {"cuda"}};
  const auto foretells = [&](const Rules& rules) { return expects_memory_fault(rules, {&c, &lane}); };
  EXPECT_TRUE(foretells(rules_with("expect: error, signature: an Illegal Memory access")));
  EXPECT_TRUE(foretells(rules_with("expect: error, signature: [no kernel, aligned]")));
  EXPECT_FALSE(foretells(rules_with("expect: error, signature: no kernel")));
  EXPECT_FALSE(foretells(rules_with("expect: error")));
  EXPECT_FALSE(foretells(rules_with("expect: error, signature: aligned", "platform == 'rocm'")));
}

TEST(Verdict, APassIsUnexpectedUnlessTheRuleSaysSometimes) {
  EXPECT_EQ(verdict_of(pass, rules_with("expect: error")), unexpected_pass);
  EXPECT_EQ(verdict_of(pass, rules_with("expect: error, sometimes: true")), ok);
  EXPECT_EQ(verdict_of(unsupported, rules_with("expect: error")), ok);
}

TEST(Verdict, ACeilingKeepsASmallMissFromHidingALargeOne) {
  const Rule rule = rules_with("expect: [mismatch, error], max_error: 4")[0];
  const auto missing_by = [](double share) {
    return joined_result(Judgement{.outcome = mismatch, .checks = {{.max_share = 0.5}, {.rms_share = share}}});
  };
  EXPECT_TRUE(excuses(rule, missing_by(4)));
  EXPECT_FALSE(excuses(rule, missing_by(4.1)));
  EXPECT_FALSE(excuses(rule, missing_by(INFINITY)));
  EXPECT_FALSE(excuses(rule, joined_result(Judgement{.outcome = mismatch, .message = "wrong shape"})));
  EXPECT_TRUE(excuses(rule, joined_result(Judgement{.outcome = error})));
  EXPECT_TRUE(excuses(rules_with("expect: mismatch")[0], missing_by(1e9)));
  EXPECT_TRUE(mentions(why_not_excused(rule, missing_by(50)), {"max_error is 4x", "50x"}));
  EXPECT_TRUE(
      mentions(input_error_of([] { rules_with("expect: mismatch, max_error: 0.01"); }), {"multiples of the bound"}));
  EXPECT_TRUE(mentions(input_error_of([] { rules_with("expect: crash, max_error: 2"); }), {"no effect"}));
}

TEST(RuleFile, ReadsDatesAsPeopleWriteThem) {
  for (const std::string date :
       {"2027-03-01", "2027-3-1", "2027/03/01", "20270301", "2027-03-01T10:00:00Z", "1 March 2027", "'Mar 1, 2027'"}) {
    EXPECT_EQ(rules_with("expect: error, expires: " + date)[0].expires, "2027-03-01") << date;
  }
  for (const std::string date : {"01/03/2027", "2027-02-30", "27-03-01", "2027-03", "202731", "soon"}) {
    EXPECT_TRUE(mentions(input_error_of([&] { rules_with("expect: error, expires: " + date); }),
                         {"r.yaml:4:", "expected a date"}))
        << date;
  }
}

TEST(RuleFile, RefusesPlaceholdersForIssues) {
  const auto error_for = [](const std::string& issue) {
    return input_error_of([&] { refuse_placeholder(issue, {}); });
  };
  for (const char* issue :
       {"", "crbug.com/0000", "#0", "TODO", "todo: file one", "TODO(ann)", "TBD", "TODO-123", "n/a", "a/b#0", "a/b#XXX",
        "KERN-0", "https://github.com/a/b/issues/0", "https://github.com/a/b/issues/",
        "https://github.com/a/b/issues/new", "https://github.com", "reports/findings/TODO.md", "?"}) {
    EXPECT_TRUE(mentions(error_for(issue), {"placeholder"})) << issue;
  }
  for (const char* issue : {"crbug.com/1000", "a/b#10", "KERN-12", "b/123", "https://github.com/a/b/pull/2100",
                            "https://github.com/a/b/issues/7#issuecomment-1", "https://tracker.example/t/bad-tile",
                            "reports/findings/rank-1-mask.md", "reports/findings/scale-0.md"}) {
    EXPECT_EQ(error_for(issue), "(no error)") << issue;
  }
}

TEST(RuleFile, RefusesAnOutcomeThatIsNoFailure) {
  EXPECT_TRUE(mentions(input_error_of([] { rules_with("expect: pass"); }), {"r.yaml:4:", "unknown expectation"}));
  EXPECT_TRUE(mentions(input_error_of([] { rules_with("expect: [skip, error]"); }), {"'skip' alone"}));
}

}  // namespace
}  // namespace attest
