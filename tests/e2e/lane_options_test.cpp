// --supports, compile time and --wrap.
#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;
using LaneOption = Sandbox;

TEST_F(LaneOption, TheSummarySuggestsTheConditionThatMakesAPickyKernelGreen) {
  const std::string run =
      "attest run smoke --as-written --filter 'v_head_dim == head_dim' --backend python:picky.py:half_only ";
  const std::string output = expect_status(1, run);
  EXPECT_TRUE(mentions(output, {"AssertionError: assert q.dtype == torch.float16"}));
  const auto passes = std::ranges::count(outcomes(), pass);
  const std::string condition = line_after(output, "  --supports ");
  EXPECT_EQ(condition, "'dtype == f16 and head_dim in [64, 128]'");
  expect_status(0, run + "--supports " + condition);
  EXPECT_EQ(std::ranges::count(outcomes(), pass), passes);
}

TEST_F(LaneOption, AFaultIsOfferedNoCondition) {
  EXPECT_FALSE(contains(expect_status(1, "attest run smoke --backend python:picky.py:faults_on_f32"), "--supports"));
}

TEST_F(LaneOption, AFunctionsOwnConditionHoldsBesideTheFlag) {
  expect_status(0,
                "attest run sdpa sdpa:dtype=f16 sdpa:dtype=f16,head_dim=8 --backend python:picky.py:declared "
                "--supports 'head_dim > 8'");
  EXPECT_EQ(outcomes(), (std::vector{unsupported, pass, unsupported}));
}

TEST_F(LaneOption, AConditionThatIsWrongOrLeavesNothingIsNotGreen) {
  EXPECT_TRUE(mentions(expect_status(2, "attest run --supports 'dtype == f61'"), {"--supports", "f16"}));
  EXPECT_TRUE(mentions(expect_status(3, "attest run --supports 'head_dim == 3'"), {"compared no valid case"}));
}

TEST_F(LaneOption, CompilingHasALimitOfItsOwn) {
  const std::string run =
      "attest run sdpa:seed=1 sdpa:seed=2 --backend 'exec:python3 engine.py compiles=1,2 hangs=2' --timeout 2";
  expect_status(1, run);
  EXPECT_EQ(outcomes(), (std::vector{pass, timeout}));
  EXPECT_TRUE(mentions(expect_status(1, run + " --compile-timeout 0.5"),
                       {"still compiling after 0.5 s", "--compile-timeout 0.5"}));
}

TEST_F(LaneOption, TritonsCompilerIsNoticedWithoutTheFunctionsHelp) {
  expect_status(1, "attest run sdpa sdpa:scale=100 --backend python:picky.py:compiles_then_naps --timeout 2");
  EXPECT_EQ(outcomes(), (std::vector{pass, timeout}));
}

TEST_F(LaneOption, AFindingPrintedAtExitBelongsToItsOwnCaseAndSurvivesTriage) {
  const std::string output = expect_status(1,
                                           "attest run sdpa:seed=1 sdpa:seed=2 sdpa:seed=3 --jobs 1 --wrap env "
                                           "--backend 'exec:python3 engine.py overreads=2'");
  EXPECT_EQ(outcomes(), (std::vector{pass, corruption, pass}));
  EXPECT_TRUE(mentions(output, {"Invalid __global__ read of size 4 bytes", "in a.cu:7", "--wrap env"}));
  expect_status(1, "attest triage attest-out");
  EXPECT_EQ(report().results[1].cause, Cause::deterministic);
}

TEST_F(LaneOption, AWrapperThatIsMissingIsInfrastructure) {
  EXPECT_TRUE(mentions(expect_status(3, "attest run sdpa --wrap no-such-tool"), {"no-such-tool", "not found"}));
}

TEST_F(LaneOption, ValgrindsFindingIsTheOutcome) {
  if (shell("valgrind --version").status != 0) GTEST_SKIP() << "valgrind is not installed";
  const auto library = [](const char* path) { return shell_quoted(build_path(path).string()) + " "; };
  write("overread.cpp",
        "#include \"kernel.h\"\n"
        "int main() { return attest::serve({}, [](attest::Task& task) {\n"
        "  my_attention(task);\n"
        "  const std::vector<int> four(4);\n"
        "  [[maybe_unused]] volatile int read = four.data()[task.call.attributes.seed];\n"
        "}); }\n");
  expect_status(0, "g++ -std=c++20 -g1 overread.cpp -I$SOURCE/examples/native_kernel -I " +
                       library("share/attest/sdk") + library("kernels/libattest_sdk.a") +
                       library("harness/libattest_protocol.a"));
  const std::string run = "attest run sdpa:seed=3 sdpa:seed=4 --backend 'exec:env ./a.out'";
  expect_status(0, run);
  EXPECT_TRUE(mentions(expect_status(1, run + " --wrap valgrind"), {"Invalid read of size 4", "overread.cpp:5"}));
  EXPECT_EQ(outcomes(), (std::vector{pass, corruption}));
  expect_status(1, run + " --wrap 'valgrind --log-file=log'");
  EXPECT_EQ(outcomes(), (std::vector{pass, error}));
}

TEST_F(LaneOption, ThoseGivenToAReplayOverrideTheReports) {
  expect_status(0, "attest run sdpa --backend 'exec:python3 nightly_worker.py slow' --device cuda");
  expect_status(0, "attest repro sdpa --from attest-out --device cpu --wrap env --precision tf32 --out again");
  const Lane lane = report("again").lanes.at(0);
  EXPECT_TRUE(mentions(joined(lane.choice.stored(), " "), {"--device cpu", "--wrap env", "--precision tf32"}));
  EXPECT_EQ(lane.choice.wrap, "env");
  EXPECT_EQ(lane.precision.size(), 1);
}

}  // namespace
}  // namespace attest
