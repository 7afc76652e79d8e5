#include <set>

#include "base/format.h"
#include "results/json.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class Shards : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    write_seeded_cases(60);
  }

  void excuse_failures(const std::string& more = "") const {
    write("expectations/r.yaml",
          "version: 1\nrules:\n  - {id: r, when: seed % 13 == 5, expect: mismatch, issue: generated/data#1}\n" + more);
  }

  void run_shards(const std::string& command, int count = 3) const {
    for (int i = 1; i <= count; ++i)
      EXPECT_LT(shell(formatted("{0} --shard {1}/{2} --out s/{1}", command, i, count)).status, 2);
  }

  auto facts(const std::string& out) const {
    std::vector<std::tuple<std::string, std::string, Outcome, Verdict, double>> all;
    for (const Result& result : report(out).results)
      all.emplace_back(result.case_id, result.lane, result.outcome, result.verdict, result.share());
    return all;
  }

  const std::string lane = " --backend 'k=exec:python3 nightly_worker.py slow'";
  const std::string run = "attest run c.yaml" + lane;
};

TEST_F(Shards, ThreeMergeToTheOutcomesOfOneRun) {
  const std::string command =
      run + " --backend 'varied=exec:python3 stateful_worker.py varied' --backend torch-cpu-flash";
  expect_status(1, command + " --out whole");
  run_shards(command);
  expect_status(1, "attest merge s/3 s/1/report.json s/2 --out merged");
  EXPECT_EQ(facts("merged"), facts("whole"));
  const Report merged = report("merged");
  EXPECT_EQ(merged.groups.size(), report("whole").groups.size());
  std::set<Turn> turns;
  for (const Result& result : merged.results) EXPECT_TRUE(!result.turn || turns.insert(*result.turn).second);
  expect_status(0, "for out in merged s/1; do python3 $SOURCE/tests/check_reports.py $out || exit; done");
}

TEST_F(Shards, ACaseKeepsItsShardAsTheSuiteGrows) {
  const Strings before = words(expect_status(0, "attest list c.yaml --shard 2/3 2>/dev/null"));
  write_seeded_cases(200);
  const Strings after = words(expect_status(0, "attest list c.yaml --shard 2/3 2>/dev/null"));
  ASSERT_GT(after.size(), before.size());
  EXPECT_EQ(Strings(after.begin(), after.begin() + before.size()), before);
}

TEST_F(Shards, AMissingRepeatedOrForeignOneIsNotGreen) {
  excuse_failures();
  run_shards(run);
  expect_status(0, "attest merge s --out s/merged && attest merge s --out s/merged && mv s/merged whole");
  EXPECT_TRUE(mentions(expect_status(3, "attest merge s/1 s/3 --out m"), {"Shard 2/3 of k is missing."}));
  EXPECT_TRUE(mentions(read("m/junit.xml"), {"<error message=\"Shard 2/3"}));
  EXPECT_TRUE(mentions(expect_status(3, "attest judge m"), {"Shard 2/3"}));
  EXPECT_FALSE(contains(expect_status(3, "attest diff whole m"), "no longer planned"));
  EXPECT_TRUE(mentions(expect_status(3, "attest merge s s/2 --out m"), {"Shard 2/3 of k is repeated"}));
  EXPECT_EQ(facts("m"), facts("whole"));

  const std::pair<std::string, std::string> strangers[] = {
      {run + " --shard 2/4", "a run in 3 shards"},
      {run + " --shard 2/3 --filter 'seed < 50'", "other cases (49, not 60)"},
      {run + " --shard 2/3 --run-id yesterday", "its --run-id is 'yesterday'"},
      {run + " --shard 2/3 --repeat 2", "its --repeat is 2"},
      {"ARCH=other " + run + " --shard 2/3", "arch was seeded and is other"},
      {"attest run c.yaml --backend k=torch-cpu-math --expectations none --shard 2/3",
       "its backend is torch-cpu-math"}};
  for (const auto& [command, reason] : strangers) {
    expect_status(0, command + " --out x");
    EXPECT_TRUE(mentions(expect_status(3, "attest merge x s/1 s/3 --out m"),
                         {"in x/report.json is foreign", reason, "Shard 2/3 of k is missing"}));
    expect_status(3, "attest merge s x --out m");
    EXPECT_EQ(facts("m"), facts("whole"));
  }
  expect_status(0,
                "cp expectations/r.yaml other.yaml; echo '# more' >> other.yaml; attest judge s/2 --expectations "
                "other.yaml --out x");
  EXPECT_TRUE(mentions(expect_status(3, "attest merge s/1 x s/3 --out m"), {"was judged by other rules"}));
  expect_status(0, R"(mkdir y && sed 's/"run": {/&"interrupted":"a signal",/' x/report.json > y/report.json)");
  EXPECT_TRUE(
      mentions(shell("attest merge s/1 y s/3 --out m --expectations none").output, {"is unfinished: a signal"}));
  expect_status(0, "attest merge s/1 x s/3 --out m --expectations other.yaml");
  EXPECT_TRUE(mentions(expect_status(3, "mkdir dead; cp s/1/journal.jsonl dead; attest merge s dead --out m"),
                       {"The run in dead has not ended"}));
  expect_status(2, "echo '{' > x/report.json; attest merge s/1 x s/3 --out m");
  EXPECT_FALSE(exists(folder / "m/report.json"));
  Report cut = report("s/2");
  cut.results.pop_back();
  write("x/report.json", to_json(cut));
  EXPECT_TRUE(mentions(expect_status(3, "attest merge s/1 x s/3 --out m"),
                       {"hold 59 results, which are not the cases of their run"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest merge s --out s/1"), {"would overwrite"}));
  EXPECT_TRUE(mentions(expect_status(3, "rm s/2/report.json; attest merge s --out m"),
                       {"The run in s/2 has not ended", "2/3 of k is missing"}));
}

TEST_F(Shards, OnlyTheMergeHoldsALaneToItsCoverage) {
  excuse_failures(
      "require:\n  - {id: enough, when: seed > 10, at_least: 50}\n  - {id: too-many, when: seed <= 10, at_least: "
      "11}\n");
  const std::string gap = line_after(expect_status(1, run), "Lost coverage: ");
  run_shards(run);
  expect_status(0, "mv expectations elsewhere && attest summary s/1");
  expect_status(1, "attest merge s --out m");
  EXPECT_EQ(report("m").run.unmet_requirements, Strings{gap});
  EXPECT_TRUE(mentions(expect_status(1, "attest judge m --expectations none --out base >/dev/null; attest diff base m"),
                       {gap}));
  expect_status(0, "attest diff m m");
  run_shards(run + " --supports 'seed == 0'");
  EXPECT_TRUE(mentions(expect_status(3, "attest merge s --out m"), {"k compared no valid case"}));
}

class Slurm : public Shards {
 protected:
  void SetUp() override {
    Shards::SetUp();
    if (!runs_heavy_tests()) GTEST_SKIP() << "only in tools/dev test --full";
    if (shell(
            "PATH=$PATH:/usr/sbin; command -v slurmctld && command -v slurmd && command -v munged && test $(id -u) = 0")
            .status != 0)
      GTEST_SKIP() << "it needs Slurm, munge and root";
  }
};

TEST_F(Slurm, EachShardOfAHuntLeavesItsCauses) {
  write("scenario", R"sh(set -e
export FAULTS='batch > 2: error'
array=$("$SOURCE/ci/slurm/submit" hunted 2 --time 10 -- hunt --backend python:seeded.py:sdpa --causes 1 --jobs 1)
timeout 400 sh -c 'while [ -n "$(squeue --noheader)" ]; do sleep 0.5; done'
scontrol show job $array | grep -o ' ExitCode=[0-9]*' | tr -d '\n'
echo " conditions: $(cat hunted/logs/$array-*.log | grep -c 'when: .*batch >= 3')"
echo "scripts: $(ls hunted/hunts/$array/shard-[12]/*/repro.py | wc -l)"
)sh");
  EXPECT_TRUE(mentions(expect_status(0, "$SOURCE/tests/slurm/cluster bash scenario"),
                       {"ExitCode=1 ExitCode=1 conditions: 2", "scripts: 2"}));
}

TEST_F(Slurm, AShardResumesAfterPreemptionAndAtTheTimeLimit) {
  excuse_failures();
  expect_status(0, run + " --out whole && rm calls");
  write("scenario", formatted(R"sh(set -e
until_calls() {{ timeout 120 sh -c "until [ \$(cat calls | wc -l) -ge $1 ]; do sleep 0.1; done" 2>/dev/null; }}
finish() {{ timeout 400 sh -c 'while [ -n "$(squeue --noheader)" ]; do sleep 0.5; done'; scontrol show job $merge | grep -o 'ExitCode=[0-9]*'; }}
submit() {{ NAP=0.5 "$SOURCE/ci/slurm/submit" nightly 3 --time 10 -- c.yaml --jobs 1{} >ids; read array merge <ids; }}
submit
until_calls 9
sbatch --wait --partition urgent --cpus-per-task 3 --wrap true
until_calls 27
scancel --batch --signal USR1 ${{array}}_1
echo "whole: $(finish)"
cp -r nightly/runs/$array first
cat nightly/logs/$array-[123].log >log
mv calls first-calls
submit
until_calls 3
scancel ${{array}}_2
echo "part: $(finish)"
cat nightly/logs/$array-merge.log
)sh",
                              lane));
  EXPECT_TRUE(mentions(expect_status(0, "$SOURCE/tests/slurm/cluster bash scenario"),
                       {"whole: ExitCode=0", "part: ExitCode=3", "Shard 2/3 of k"}));
  EXPECT_EQ(facts("first/merged"), facts("whole"));
  EXPECT_EQ(expect_status(0, "grep -c 'DUE TO PREEMPTION' log; grep -c '^INCOMPLETE' log"), "3\n4\n");
  EXPECT_GE(std::stoi(expect_status(0, "grep -c 'The journal gave' log")), 3);
  // Each of the four interruptions may cost the call that was under way.
  EXPECT_LE(words(read("first-calls")).size(), 64);
  EXPECT_TRUE(exists(folder / "nightly/site/index.html"));
}

}  // namespace
}  // namespace attest
