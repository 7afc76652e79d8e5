#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;

std::string stateful(const std::string& mode) {
  return " --backend 'lane=exec:python3 stateful_worker.py " + mode + "'";
}

std::string seeds(int first, int last) {
  std::string cases;
  for (int seed = first; seed <= last; ++seed)
    cases += formatted("- {{seed: {}, q_len: 2, kv_len: 2, head_dim: 4}}\n", seed);
  return cases;
}

std::string seeded(int seed) { return formatted("sdpa:head_dim=4,kv_len=2,q_len=2,seed={}", seed); }

class Triage : public Sandbox {
 protected:
  void write_cases(const std::string& cases) const { write("c.yaml", "version: 1\ncases:\n" + cases); }

  std::vector<Result> failures(const std::string& out = "attest-out") const {
    std::vector<Result> results = report(out).results;
    std::erase_if(results, [](const Result& result) { return !is_failure(result.outcome); });
    return results;
  }
};

TEST_F(Triage, ANameCollisionInAKernelCacheGivesItsThreeCases) {
  write_cases(seeds(1, 40) + "- {mask: float}\n" + seeds(41, 110) + "- {mask: float, q_len: 32}\n" + seeds(111, 170) +
              "- {mask: float, seed: 2}\n" + seeds(171, 197));
  const std::string output = expect_status(1, "attest run c.yaml --jobs 1 --triage" + stateful("name_collision"));
  ASSERT_EQ(report().results.size(), 200);
  ASSERT_EQ(failures().size(), 1);
  const Result failure = failures()[0];
  EXPECT_EQ(failure.cause, Cause::order_dependent);
  EXPECT_EQ(failure.sequence, (Strings{"sdpa:mask=float", "sdpa:mask=float,q_len=32", "sdpa:mask=float,seed=2"}));
  EXPECT_EQ(failure.route, Strings{"fallback"});
  expect_status(1, line_after(output, "rerun: "));
  expect_status(1, "attest repro sdpa:mask=float,seed=2 --from attest-out");
  expect_status(0, "attest repro sdpa:mask=float,seed=2" + stateful("name_collision"));
  expect_status(0, "python3 $SOURCE/tests/check_reports.py attest-out");
}

TEST_F(Triage, RepeatFindsASequenceThatRepeatsAnId) {
  const std::string b = "sdpa:mask=float", a = "sdpa:mask=float,q_len=32",
                    run = "attest run --jobs 1 " + b + " sdpa " + a;
  expect_status(0, run + stateful("name_collision"));
  const std::string output = expect_status(1, run + " --repeat 2 --triage" + stateful("name_collision"));
  ASSERT_EQ(outcomes(), (std::vector{mismatch, pass, pass}));
  const Result failure = failures()[0];
  ASSERT_EQ(failure.attempts.size(), 2);
  EXPECT_EQ(failure.attempts[0].outcome, pass);
  EXPECT_EQ(failure.sequence, (Strings{b, a, b}));
  expect_status(1, line_after(output, "rerun: ") + " --out again");
  EXPECT_EQ(outcomes("again"), (std::vector{mismatch, pass}));
}

TEST_F(Triage, TwoOrderedPollutersAmongAThousandTakeAtMostSixtyReplays) {
  write_cases(seeds(1, 1000));
  const std::string lane = " --backend 'exec:echo >>starts; exec python3 stateful_worker.py two_polluters'";
  expect_status(1, "attest run c.yaml --jobs 1" + lane + "; rm starts; attest triage attest-out");
  const Result failure = failures().at(0);
  EXPECT_EQ(failure.sequence, (Strings{seeded(137), seeded(802), seeded(1000)}));
  EXPECT_EQ(failure.triage->replays, read("starts").size());
  EXPECT_LE(failure.triage->replays, 60);
}

TEST_F(Triage, PredecessorsAreThoseOfTheSameWorkerInTheOrderThatRan) {
  write_cases(seeds(1, 12));
  const std::string run = "attest run c.yaml --shuffle 5 --repeat 2" + stateful("one_polluter");
  expect_status(1, run + " --jobs 3 --triage");
  for (const Result& failure : failures()) EXPECT_EQ(failure.sequence, (Strings{seeded(3), failure.case_id}));
  EXPECT_EQ(report().results[0].case_id, seeded(1));
}

TEST_F(Triage, ShuffleIsSeeded) {
  write_cases(seeds(8, 30));
  const auto order = [&](const std::string& flags) {
    shell("rm -f calls; attest run c.yaml --jobs 1 " + flags + stateful("varied"));
    return read("calls");
  };
  EXPECT_EQ(order("--shuffle 0"), order("--shuffle 0"));
  EXPECT_NE(order("--shuffle 0"), order("--shuffle 1"));
  EXPECT_NE(order("--shuffle 0"), order(""));
}

TEST_F(Triage, AKernelThatFailsOneTimeInFiveIsFlakyAndKeepsItsFirstOutcome) {
  write_cases(seeds(1, 30));
  for (const char* mode : {"one_in_five", "every_fifth_call"}) {
    expect_status(1, "attest run c.yaml --jobs 1" + stateful(mode));
    const std::vector<Outcome> first = outcomes();
    EXPECT_TRUE(mentions(expect_status(1, "attest triage attest-out --jobs 1"), {"flaky: it failed", "--repeat 20"}));
    EXPECT_EQ(outcomes(), first);
    EXPECT_EQ(report().groups.size(), 1);
    ASSERT_GE(failures().size(), 3);
    for (const Result& failure : failures()) {
      EXPECT_EQ(failure.cause, Cause::flaky) << mode;
      EXPECT_TRUE(failure.sequence.empty());
      EXPECT_GT(failure.triage->alone.failed, 0);
      EXPECT_LT(failure.triage->alone.failed, failure.triage->alone.runs / 2);
    }
  }
}

TEST_F(Triage, ACaseThatSpoilsItselfIsOrderDependent) {
  expect_status(1, "attest run sdpa --repeat 2 --jobs 1 --triage" + stateful("second_call"));
  EXPECT_EQ(failures().at(0).sequence, (Strings{"sdpa", "sdpa"}));
}

TEST_F(Triage, ASpentBudgetLeavesASequenceThatFailsAndALaterTriageFinishes) {
  write_cases(seeds(1, 1000));
  // From its fifth start on, the worker hangs.
  const std::string lane =
      " --backend 'exec:echo >>starts; [ $(wc -l <starts) -lt 5 -o -e go ] || sleep 600; "
      "exec python3 stateful_worker.py two_polluters'";
  const std::string output = expect_status(1, "attest run c.yaml --jobs 1 --triage --budget 10" + lane);
  EXPECT_TRUE(mentions(output, {"order_dependent, so far", "the --budget ran out", "--from attest-out"}));
  EXPECT_FALSE(failures().at(0).triage->settled);
  EXPECT_EQ(failures().at(0).sequence.size(), 1000);
  expect_status(1, "touch go; " + line_after(output, "rerun: "));
  expect_status(1, line_after(output, "To go on: "));
  EXPECT_EQ(failures().at(0).sequence.size(), 3);
}

TEST_F(Triage, AFailureThatDoesNotReturnOnAChangedLaneGetsNoCause) {
  expect_status(1, "attest run sdpa:causal=top_left,scale=-0.3 --backend torch-cpu-flash --expectations none");
  expect_status(
      1,
      "sed -i 's/\"backend\":\"torch-cpu-flash/\"backend\":\"torch-cpu-math/; s/\"torch\":\"[^\"]*/\"torch\":\"2.0/' "
      "attest-out/report.json; attest triage attest-out");
  EXPECT_FALSE(failures().at(0).cause);
  EXPECT_TRUE(mentions(failures().at(0).triage->note, {"version.torch was 2.0 and is"}));
}

TEST_F(Triage, OneTf32SwitchInAProfileIsOneGroupThatNamesIt) {
  write_cases("- {dtype: f64}\n- {dtype: f64, q_len: 2, kv_len: 2, head_dim: 4, seed: 1}\n" + seeds(1, 12));
  write("profiles/ci.yaml",
        "version: 1\nenv: {HIPBLASLT_ALLOW_TF32: 1, OMP_NUM_THREADS: 1}\nnumerics: {deterministic: yes}\n");
  const std::string output =
      expect_status(1, "attest run c.yaml --backend python:tf32.py:simulated --profile default --profile ci");
  EXPECT_TRUE(mentions(output, {"12 failures on python:tf32.py:simulated@ci", "TF32", "when: dtype == f32",
                                "suspect: env.HIPBLASLT_ALLOW_TF32=1"}));
  EXPECT_EQ(report().lanes.at(1).facts.numerics.at("deterministic"), "true");
  // The report has all that it takes to start the lane again.
  expect_status(1, "rm -r profiles; attest triage attest-out");
  expect_status(0,
                "python3 $SOURCE/tests/check_tf32.py attest-out env.HIPBLASLT_ALLOW_TF32 1 && python3 "
                "$SOURCE/tests/check_reports.py attest-out");
}

TEST_F(Triage, ASwitchInTheEnvironmentOrInTheKernelsModuleIsNamedToo) {
  expect_status(1, "HIPBLASLT_ALLOW_TF32=1 attest run sdpa --backend python:tf32.py:simulated");
  expect_status(1, line_after(expect_status(1, "attest triage attest-out"), "rerun: "));
  EXPECT_EQ(failures().at(0).triage->settings, (TextMap{{"env.HIPBLASLT_ALLOW_TF32", "1"}}));
  write("eager.py", "import torch\nfrom tf32 import simulated\ntorch.backends.cuda.matmul.allow_tf32 = True\n");
  expect_status(1, "attest run sdpa --backend python:eager.py:simulated --triage");
  EXPECT_EQ(failures().at(0).triage->settings, (TextMap{{"numerics.tf32", "true"}}));
}

TEST_F(Triage, TwoSettingsThatEachDoHarmAreBothNamed) {
  write("both.yaml", "version: 1\nenv: {FIRST: 1, OTHER: 1, SECOND: 1}\n");
  expect_status(1, "attest run sdpa --triage --profile both.yaml" + stateful("either_variable"));
  EXPECT_EQ(failures().at(0).triage->settings, (TextMap{{"env.FIRST", "1"}, {"env.SECOND", "1"}}));
}

TEST_F(Triage, AFailureThatNeverReturnsCanBeTriagedAgainWhereItDoes) {
  expect_status(1, "FIRST=1 attest run sdpa" + stateful("either_variable") +
                       "; mv attest-out/report.json ci.json; attest triage ci.json");
  EXPECT_EQ(failures("ci.json").at(0).cause, Cause::flaky);
  expect_status(1, "FIRST=1 attest triage ci.json");
  EXPECT_EQ(failures("ci.json").at(0).cause, Cause::deterministic);
}

TEST_F(Triage, AFlagThatACaseLeavesChangedIsReportedAndRestored) {
  const std::string output =
      expect_status(0, "attest run sdpa:q_len=3 sdpa sdpa:q_len=5 sdpa:seed=1 --jobs 1 --backend python:tf32.py:leaky");
  EXPECT_TRUE(mentions(output, {"1 case left numerics.tf32=true, such as sdpa:q_len=3"}));
  const auto results = report().results;
  EXPECT_TRUE(results.at(1).left_changed.empty());
  EXPECT_EQ(results.at(2).left_changed, (TextMap{{"env.HIPBLASLT_ALLOW_TF32", "1"}}));
  EXPECT_EQ(results.at(3).turn, (Turn{1, 4}));
}

TEST_F(Triage, AProfileThatCannotBeAppliedSaysWhy) {
  write("typo.yaml", "version: 1\nnumerics: {tf23: true}\n");
  write("secret.yaml", "version: 1\nenv: {HF_TOKEN: x}\n");
  EXPECT_TRUE(mentions(expect_status(3, "attest run sdpa --profile typo.yaml"), {"did you mean 'tf32'"}));
  EXPECT_TRUE(
      mentions(expect_status(2, "attest run sdpa --profile secret.yaml"), {"secret.yaml:2", "looks like a secret"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest run sdpa --profile tf33"), {"did you mean 'tf32'"}));
  expect_status(0, "attest run sdpa --backend torch-cpu-math@tf32");
  EXPECT_EQ(report().lanes.at(0).facts.numerics.at("tf32"), "true");
}

TEST_F(Triage, AMissingGpuBlamesNoCase) {
  for (const std::string& lane : {std::string(" --backend torch-rocm-math"), stateful("loses_its_gpu")}) {
    const std::string output = expect_status(3, "attest run sdpa sdpa:invalid=v_longer --triage" + lane);
    EXPECT_TRUE(mentions(output, {"Infrastructure: "}));
    EXPECT_FALSE(contains(output, "rerun:"));
    EXPECT_EQ(outcomes(), (std::vector{not_run, not_run}));
    EXPECT_EQ(report().groups.at(0).fault, Fault::infrastructure);
  }
}

TEST_F(Triage, AWorkerThatBreaksTheProtocolIsAHarnessFault) {
  EXPECT_TRUE(mentions(expect_status(1, "attest run sdpa sdpa:seed=1 --backend 'exec:python3 raw_worker.py garbage'"),
                       {"Harness fault, not the kernel's: 2 failures"}));
}

}  // namespace
}  // namespace attest
