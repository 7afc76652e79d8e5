#include "expect/verdict.h"

#include "report/status.h"
#include "support/checks.h"

namespace attest {
namespace {

using enum Outcome;
using enum Verdict;

Rules rules_with(const std::string& fields, const std::string& scope = "true") {
  const std::string text =
      "version: 1\nwhen: " + scope + "\nrules:\n- {id: r, when: q_len == 16, issue: a/b#1, reason: x, " + fields + "}";
  return read_rule_file(argument_location("r.yaml", text), lane_vocabulary({}, {}));
}

Verdict verdict_of(Outcome outcome, const Rules& rules, const std::string& message = "") {
  const Case c;
  const Lane lane{.facts = {"cpu"}};
  Result result{.outcome = outcome, .message = message};
  assign_verdict(result, matching_rules(rules, {&c, &lane}));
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

TEST(Verdict, APassIsUnexpectedUnlessTheRuleSaysSometimes) {
  EXPECT_EQ(verdict_of(pass, rules_with("expect: error")), unexpected_pass);
  EXPECT_EQ(verdict_of(pass, rules_with("expect: error, sometimes: true")), ok);
  EXPECT_EQ(verdict_of(unsupported, rules_with("expect: error")), ok);
}

TEST(RuleFile, RefusesAnOutcomeThatIsNoFailure) {
  EXPECT_TRUE(mentions(input_error_of([] { rules_with("expect: pass"); }), {"r.yaml:4:", "unknown expectation"}));
  EXPECT_TRUE(mentions(input_error_of([] { rules_with("expect: [skip, error]"); }), {"'skip' alone"}));
}

TEST(ExitStatus, TakesTheFirstThatApplies) {
  const auto status = [](std::vector<Result> results, int shards = 1) {
    for (Result& result : results) result.lane = "a";
    return exit_status({{.shard_count = shards}, {{"a"}}, results});
  };
  const Result passed{.outcome = pass, .verdict = ok, .compared = true}, refused{.outcome = unsupported, .verdict = ok};
  const Result failed{.outcome = crash, .verdict = new_failure},
      surprise{.outcome = pass, .verdict = unexpected_pass, .compared = true};
  EXPECT_EQ(status({passed, refused}), 0);
  EXPECT_EQ(status({failed, Result()}), 1);
  EXPECT_EQ(status({surprise, Result()}), 3);
  EXPECT_EQ(status({surprise}), 1);
  EXPECT_EQ(status({refused}), 3);
  EXPECT_EQ(status({refused}, 2), 0);
}

}  // namespace
}  // namespace attest
