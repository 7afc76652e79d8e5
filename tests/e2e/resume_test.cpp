#include <random>

#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class Resuming : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    write_seeded_cases(80);
  }

  auto facts(const std::string& out) const {
    std::vector<std::tuple<std::string, Outcome, Verdict, size_t>> all;
    for (const Result& result : report(out).results)
      all.emplace_back(result.case_id, result.outcome, result.verdict, result.attempts.size());
    return all;
  }

  size_t calls() const { return exists(folder / "calls") ? words(read("calls")).size() : 0; }

  const std::string run = "attest run c.yaml --backend 'exec:python3 stateful_worker.py varied' --jobs 2";
};

TEST_F(Resuming, KillsAtRandomMomentsEndWithTheOutcomesOfAnUnbrokenRun) {
  const int kills = runs_heavy_tests() ? 200 : 12;
  const std::string command = run + " --repeat 2 --shuffle 1";
  expect_status(1, command + " --out whole");
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  int landed = 0, midway = 0;
  for (int tries = 0; landed < kills && tries < 4 * kills; ++tries) {
    // Every third run is killed again as it resumes.
    shell("rm -rf attest-out");
    for (int again = 0; again <= (tries % 3 == 0); ++again) {
      const double delay = std::uniform_real_distribution(0.001, 1.05 * report("whole").run.seconds)(random);
      landed +=
          shell(formatted("timeout -s KILL {:.4f} {}{}", delay, command, again > 0 ? " --resume" : "")).status == 137;
    }
    const bool unfinished = !exists(folder / "attest-out/report.json");
    midway += contains(expect_status(1, command + " --resume"), "The journal gave") && unfinished;
    ASSERT_EQ(facts("attest-out"), facts("whole"));
  }
  std::printf("%d kills; %d runs resumed from a part of their results\n", landed, midway);
  EXPECT_GE(landed, kills);
  EXPECT_GT(midway, 0);
}

TEST_F(Resuming, AFullDiskStopsTheRunAndLosesNothing) {
  expect_status(1, run + " --out whole; status=$?; rm calls; exit $status");
  // A limit on the size of files fails a write as a full disk does. The arena needs 8 kB of it.
  EXPECT_TRUE(
      mentions(expect_status(3, "ulimit -f 24; " + run), {"cannot write attest-out/journal.jsonl", "--resume"}));
  const size_t before = calls();
  EXPECT_GT(before, 10);
  EXPECT_LT(before, 80);
  expect_status(1, "attest run --resume");
  EXPECT_EQ(facts("attest-out"), facts("whole"));
  EXPECT_LE(calls(), 80 + 2);
}

TEST_F(Resuming, AnInterruptedRunIsCompleteButNotGreenAndGoesOn) {
  const std::string slow =
      "attest run c.yaml --filter 'seed > 3' --jobs 1 --backend 'exec:python3 stateful_worker.py one_polluter'";
  for (const char* signal : {"INT", "TERM"}) {
    expect_status(
        3, formatted(
               "rm -rf attest-out; export NAP=0.1; {{ {} & }}; until grep -qs '\"result\"' attest-out/journal.jsonl; "
               "do sleep 0.05; done; kill -{} $!; wait $!",
               slow, signal));
    ASSERT_EQ(outcomes().size(), 77);
    EXPECT_EQ(outcomes().front(), Outcome::pass);
    EXPECT_EQ(outcomes().back(), Outcome::not_run);
    expect_status(0, slow + " --resume");
  }
}

TEST_F(Resuming, AWorkerThatASchedulerStopsBeforeTheRunHasNotCrashed) {
  // The run sees a signal, a shell's status 143, and status 0.
  for (const char* launcher : {"exec ", "trap : EXIT; ", "GRACEFUL=1 "}) {
    expect_status(3, formatted("rm -f pids; {{ attest run c.yaml --jobs 1 --backend 'exec:{}python3 stateful_worker.py "
                               "waits' & }}; until [ -s pids ]; do sleep 0.05; done; read worker keeper <pids; "
                               "kill $worker; while kill -0 $keeper 2>/dev/null; do :; done; kill $!; wait $!",
                               launcher));
    EXPECT_EQ(outcomes().front(), Outcome::not_run) << launcher;
  }
}

TEST_F(Resuming, AKilledRunLeavesNoEarlierReport) {
  expect_status(0, "attest run sdpa --backend torch-cpu-math");
  expect_status(137,
                "{ attest run sdpa --backend 'exec:touch started; sleep 60' & }; until [ -e started ]; do sleep 0.05; "
                "done; kill -9 $!; wait $!");
  EXPECT_FALSE(exists(folder / "attest-out/report.json"));
}

TEST_F(Resuming, AJournalOfAnotherRunIsRefusedAndKept) {
  expect_status(1, run);
  const std::string journal = read("attest-out/journal.jsonl");
  for (const std::string other :
       {" --filter 'seed > 1'", " --repeat 2", " --backend torch-cpu-math", " --precision tf32", " --profile tf32"})
    EXPECT_TRUE(
        mentions(expect_status(2, run + " --resume" + other), {"cannot resume", "It is of: attest run c.yaml"}));
  EXPECT_TRUE(mentions(expect_status(2, "HIPBLASLT_ALLOW_TF32=1 " + run + " --resume"),
                       {"env.HIPBLASLT_ALLOW_TF32 was unset and is 1"}));
  EXPECT_EQ(read("attest-out/journal.jsonl"), journal);
  write("attest-out/journal.jsonl", "{\"version\": 2}\n");
  EXPECT_TRUE(mentions(expect_status(2, run + " --resume"), {"journal version 2 is newer"}));
}

TEST_F(Resuming, AFinishedRunKeepsItsCausesAndTakesOtherFlags) {
  expect_status(1, run + " --filter 'seed < 7' --triage --out o; rm calls; attest run --resume --out o --jobs 1");
  EXPECT_EQ(calls(), 0);
  EXPECT_EQ(report("o").results.at(4).cause, Cause::deterministic);
}

TEST_F(Resuming, TodaysRulesJudgeTheJournalsResults) {
  expect_status(1, run + "; status=$?; rm calls; exit $status");
  write("expectations/all.yaml",
        "version: 1\nrules:\n- {id: all, when: seed > 0, expect: [crash, mismatch], sometimes: true, issue: "
        "example/kernels#1}\n");
  expect_status(0, run + " --resume");
  EXPECT_EQ(calls(), 0);
}

}  // namespace
}  // namespace attest
