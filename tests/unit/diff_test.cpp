#include "results/diff.h"

#include "render/diff_page.h"
#include "results/verdicts.h"
#include "support/checks.h"
#include "support/simulated.h"

namespace attest {
namespace {

using enum Outcome;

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

  Report base = judged_simulation({"sdpa", "sdpa:seed=1"}, [](const Case&) { return pass; });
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

TEST_F(Diffing, ACaseThatIsFlakyOnTrunkIsNeitherNewNorFixed) {
  base.results[0].cause = Cause::flaky;
  EXPECT_EQ(shift(mismatch, pass), Shift::flaky);
  EXPECT_EQ(shift(mismatch, mismatch), Shift::flaky);
  now.results[0].cause = Cause::deterministic;
  EXPECT_EQ(shift(mismatch, mismatch), Shift::new_failure);
}

TEST_F(Diffing, WhatIsCleanOnTrunkAndFailsAtAllIsNew) {
  EXPECT_EQ(shift(pass, nondeterministic), Shift::new_failure);
  now.results[0].attempts = {{pass}, {pass}, {nonfinite}};
  EXPECT_EQ(shift(pass, nonfinite), Shift::new_failure);
  now.results[0].cause = Cause::flaky;
  EXPECT_EQ(shift(pass, nonfinite), Shift::new_failure);
}

TEST_F(Diffing, AnotherSignalIsAnotherCrash) {
  base.results[0].message = now.results[0].message = "the worker was killed by SIGFPE";
  EXPECT_EQ(shift(crash, crash), Shift::on_trunk);
  now.results[0].message = "the worker was killed by SIGSEGV";
  EXPECT_EQ(shift(crash, crash), Shift::new_failure);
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
