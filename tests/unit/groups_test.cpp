#include "model/symptom.h"
#include "report/diff.h"
#include "report/judgement.h"
#include "report/summary.h"
#include "support/checks.h"
#include "support/simulated.h"

namespace attest {
namespace {

using enum Outcome;

Report simulated(const Strings& ids, const std::function<Outcome(const Case&)>& kernel) {
  Report report =
      simulate(ids, {simulated_lane("cuda", "sm90", true)}, [&](const Case& c, const Lane&) { return kernel(c); });
  for (Result& result : report.results) result.checks = {{"out", is_failure(result.outcome) ? 9 : 0.2}};
  judge_report(report, {});
  return report;
}

TEST(Groups, HundredsOfFailuresOfOneFaultAreOneEntry) {
  const Report report = simulated(suite_ids("pr"), [](const Case& c) {
    return c.causal == Causal::none || c.kv_len <= 64 ? pass : c.dtype == DType::f16 ? nonfinite : mismatch;
  });
  ASSERT_EQ(report.groups.size(), 1);
  EXPECT_GT(report.groups[0].cases.size(), 400);
  EXPECT_EQ(report.groups[0].condition, "kv_len > 64 and causal != none");
  EXPECT_LT(split(summarize(report), '\n').size(), 12);
}

TEST(Groups, UnrelatedFaultsWithOneSymptomAreApart) {
  const Report report = simulated(suite_ids("pr"), [](const Case& c) {
    return c.q_heads == 0 ? crash : c.head_dim > 256 || c.dropout > 0 ? mismatch : pass;
  });
  Strings conditions;
  for (const Group& group : report.groups) conditions.push_back(group.condition);
  std::ranges::sort(conditions);
  EXPECT_EQ(conditions, (Strings{"dropout > 0", "head_dim > 256", "q_heads == 0"}));
}

TEST(Groups, MessagesThatDifferOnlyInNumbersAreAlike) {
  EXPECT_EQ(without_numbers("f16[2,30] at 0x7ffe1 is -1.5e-07, not TF32."), "f16[N,N] at N is N, not TF32.");
}

class Diffing : public testing::Test {
 protected:
  std::optional<Shift> shift() {
    const Diff diff = diff_reports(base, now);
    EXPECT_LE(diff.entries.size(), 1);
    return diff.entries.empty() ? std::nullopt : std::optional(diff.entries.begin()->first);
  }

  std::optional<Shift> shift(Outcome was, Outcome is, Verdict old_verdict = Verdict::new_failure,
                             Verdict verdict = Verdict::new_failure) {
    base.results[0].outcome = was;
    base.results[0].verdict = is_failure(was) ? old_verdict : Verdict::ok;
    now.results[0].outcome = is;
    now.results[0].verdict = is_failure(is) ? verdict : Verdict::ok;
    return shift();
  }

  Report base = simulated({"sdpa", "sdpa:seed=1"}, [](const Case&) { return pass; });
  Report now = base;
};

TEST_F(Diffing, SeparatesNewFailuresFromThoseOnTrunk) {
  EXPECT_EQ(shift(pass, pass), std::nullopt);
  EXPECT_EQ(shift(pass, mismatch), Shift::new_failure);
  EXPECT_EQ(shift(unsupported, mismatch), Shift::new_failure);
  EXPECT_EQ(shift(mismatch, mismatch), Shift::on_trunk);
  EXPECT_EQ(shift(mismatch, crash), Shift::new_failure);
  EXPECT_EQ(shift(mismatch, mismatch, Verdict::known), Shift::new_failure);
  EXPECT_EQ(shift(mismatch, mismatch, Verdict::known, Verdict::known), std::nullopt);
  EXPECT_EQ(shift(pass, mismatch, Verdict::ok, Verdict::known), Shift::excused);
  EXPECT_EQ(shift(crash, pass), Shift::fixed);
}

TEST_F(Diffing, AFlakyCaseIsNeitherNewNorFixed) {
  base.results[0].cause = Cause::flaky;
  EXPECT_EQ(shift(mismatch, pass), Shift::flaky);
  EXPECT_EQ(shift(mismatch, mismatch), Shift::flaky);
  now.results[0].cause = Cause::deterministic;
  EXPECT_EQ(shift(mismatch, mismatch), Shift::new_failure);
  now.results[0].cause.reset();
  now.results[0].attempts = {{pass}, {mismatch}};
  EXPECT_EQ(shift(pass, mismatch), Shift::flaky);
}

TEST_F(Diffing, AFailureThatTriageCouldNotBringBackStaysNew) {
  now.results[0].cause = Cause::flaky;
  now.results[0].triage = {.alone = {0, 80}};
  EXPECT_EQ(shift(pass, mismatch), Shift::new_failure);
}

TEST_F(Diffing, AFailureThatIsFarWorseOrSaysSomethingElseIsNew) {
  base.results[0].checks[0].max_share = 1.8;
  now.results[0].checks[0].max_share = 9e6;
  EXPECT_EQ(shift(mismatch, mismatch), Shift::new_failure);
  base.results[0].message = "no kernel for size 7";
  now.results[0].message = "illegal memory access";
  EXPECT_EQ(shift(error, error), Shift::new_failure);
}

TEST_F(Diffing, WhatIsNoLongerComparedIsLostNotFixed) {
  for (const Outcome outcome : {unsupported, skipped, inconclusive}) EXPECT_EQ(shift(mismatch, outcome), Shift::lost);
  EXPECT_EQ(shift(pass, not_run), std::nullopt);
  EXPECT_FALSE(diff_reports(base, now).incomplete.empty());
  now.results.erase(now.results.begin());
  EXPECT_EQ(shift(), Shift::lost);
  now.lanes[0].name = now.results[0].lane = "other";
  EXPECT_TRUE(mentions(input_error_of([&] { shift(); }), {"share no lane"}));
}

TEST_F(Diffing, ErrorThatNearsItsBoundIsNoticed) {
  now.results[0].checks[0].max_share = 0.3;
  EXPECT_EQ(shift(), std::nullopt);
  now.results[0].checks[0].max_share = 0.9;
  EXPECT_TRUE(mentions(render_diff(diff_reports(base, now), "OK", Document::Style::text, false),
                       {"out went from 20% to 90% of its bound"}));
}

TEST_F(Diffing, AKernelsWordsStayTextInAComment) {
  now.results[0].message = "<img src=x> [a](b) @all";
  now.results[0].checks.clear();
  shift(pass, error);
  const std::string page = render_diff(diff_reports(base, now), "FAILED", Document::Style::markdown, false);
  EXPECT_TRUE(mentions(page, {"&lt;img src=x&gt; \\[a\\](b) @&#8203;all"}));
}

}  // namespace
}  // namespace attest
