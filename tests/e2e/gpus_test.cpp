#include <set>

#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

using Gpus = Sandbox;

TEST_F(Gpus, OneRunSpreadsOverTheSimulatedGpusOfOneKind) {
  write_seeded_cases(60);
  const std::string command = "attest run c.yaml --backend 'k=exec:python3 nightly_worker.py gpus'";
  EXPECT_TRUE(mentions(expect_status(1, command + " --device cuda"),
                       {"on 3 GPUs", "GPU 2 was left out: it is older, not newer",
                        "GPU 3 was left out: it has fallen off the bus", "suspect: all ran on GPU 4"}));
  std::set<int> used;
  for (const Result& result : report().results) {
    used.insert(result.gpu.value_or(-1));
    EXPECT_EQ(result.route, Strings{result.gpu == 0 ? "cuda" : formatted("cuda:{}", *result.gpu)});
  }
  EXPECT_EQ(used, (std::set{0, 1, 4}));
  EXPECT_TRUE(mentions(expect_status(0, command + " --jobs 2"), {"on 2 GPUs", "3 of 5 GPUs had no job"}));
  EXPECT_FALSE(contains(expect_status(0, command + " --device cuda:1"), "GPU"));
}

const std::string planning_lane = " --backend 'k=exec:python3 nightly_worker.py plans'";

TEST_F(Gpus, ASlowLanePlansEachShapeInOneSimulatedWorker) {
  write("c.yaml",
        "version: 1\nmatrices: [{name: m, axes: {seed: [1, 2, 3, 4], q_len: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}}]\n");
  expect_status(0, "attest run c.yaml --shuffle 1 --jobs 3" + planning_lane);
  // Until the lane proves slow, any worker may take a shape.
  EXPECT_LE(std::ranges::count(read("plans"), '\n'), 15);
}

TEST_F(Gpus, ProbesSideBySideFindWhatTheyFindInTurn) {
  write("c.yaml", "version: 1\nmove: true\nmatrices: [{name: m, axes: {head_dim: [8, 16, 24, 32, 40, 48, 56]}}]\n");
  expect_status(0, "attest run c.yaml --jobs 1 --out in-turn" + planning_lane + " && rm starts");
  expect_status(0, "PLATFORM=cuda attest run c.yaml --jobs 1" + planning_lane);
  EXPECT_GT(std::ranges::count(read("starts"), '\n'), 3);
  const auto ids_in = [](const Report& ran) {
    Strings ids;
    for (const Result& result : ran.results) ids.push_back(result.case_id);
    return ids;
  };
  EXPECT_EQ(ids_in(report()), ids_in(report("in-turn")));
  EXPECT_FALSE(contains(ids_in(report()), "sdpa:head_dim=24"));
}

TEST_F(Gpus, ALostWorkerIsReplacedBeforeACaseNeedsIt) {
  expect_status(0, "attest run sdpa:seed=9 --jobs 1" + planning_lane);
  EXPECT_EQ(std::ranges::count(read("starts"), '\n'), 2);
}

}  // namespace
}  // namespace attest
