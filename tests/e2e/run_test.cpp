#include <set>

#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;
using Running = Sandbox;

constexpr const char* negative_scale = "sdpa:causal=top_left,scale=-0.3";

std::string rule_file(const std::string& expect) {
  return "version: 1\nrules:\n- {id: negative-scale, when: causal == top_left and scale < 0, expect: " + expect +
         ", issue: example/kernels#1, reason: A test.}\n";
}

TEST_F(Running, SmokePassesOnTheCpuLanesWithTheForcedKernels) {
  expect_status(0, "attest run smoke --expectations none");
  std::map<std::string, std::set<std::string>> passed;
  for (const Result& result : report().results) {
    if (result.outcome != pass) continue;
    EXPECT_EQ("torch-cpu-" + result.kernel, result.lane);
    passed[result.lane].insert(result.case_id);
  }
  EXPECT_GE(passed["torch-cpu-flash"].size(), 300);
  EXPECT_GE(passed["torch-cpu-math"].size(), 300);
  expect_status(0, "python3 $SOURCE/tests/check_reports.py attest-out");
}

TEST_F(Running, TheOracleAgreesWithLibTorchInFloat64) {
  expect_status(0, "attest run smoke --filter 'dtype == f64' --backend torch-cpu-math");
  ASSERT_GE(report().results.size(), 18);
  for (const Result& result : report().results) EXPECT_LT(result.checks.at(0).max_abs_error, 1e-14) << result.case_id;
}

TEST_F(Running, ARefusalKeepsLibTorchsReason) {
  expect_status(3, "attest run sdpa:v_head_dim=32 --backend torch-cpu-flash");
  EXPECT_TRUE(mentions(report().results.at(0).message, {"same last dimension"}));
}

TEST_F(Running, TheNegativeScaleBugIsNewThenKnownAndAnUnexpectedPassOnMath) {
  const std::string run = std::string("attest run ") + negative_scale;
  expect_status(1, run + " --backend torch-cpu-flash --expectations none");
  EXPECT_EQ(report().results.at(0).verdict, Verdict::new_failure);
  write("expectations/cpu.yaml", rule_file("crash"));
  EXPECT_TRUE(mentions(expect_status(1, run + " --backend torch-cpu-flash"),
                       {"negative-scale matches, but does not expect nonfinite"}));
  write("expectations/cpu.yaml", rule_file("[nonfinite, mismatch]"));
  expect_status(0, run + " --backend torch-cpu-flash");
  EXPECT_EQ(report().results.at(0).verdict, Verdict::known);
  expect_status(1, run + " --backend torch-cpu-math");
  EXPECT_EQ(report().results.at(0).verdict, Verdict::unexpected_pass);
}

TEST_F(Running, ReproRunsACaseThatRunSkips) {
  write("expectations/cpu.yaml", rule_file("skip"));
  expect_status(0, std::string("attest run sdpa --backend torch-cpu-flash ") + negative_scale);
  EXPECT_EQ(outcomes(), (std::vector{pass, skipped}));
  EXPECT_TRUE(
      mentions(shell(std::string("attest repro --backend torch-cpu-flash ") + negative_scale).output, {"nonfinite"}));
}

TEST_F(Running, ThePrintedCommandReproducesTheFailure) {
  write("my kernel.py", "from bad import by_length\n");
  const std::string output = expect_status(1, "attest run sdpa:q_len=3 --backend 'mine=python:my kernel.py:by_length'");
  const double error = report().results.at(0).checks.at(0).max_abs_error;
  expect_status(1, line_after(output, "rerun: ") + " --out again");
  EXPECT_EQ(report("again").results.at(0).checks.at(0).max_abs_error, error);
  EXPECT_EQ(report("again").results.at(0).lane, "mine");
}

TEST_F(Running, FailFastStopsOnlyTheFailingLane) {
  expect_status(1, std::string("attest run --fail-fast --jobs 1 --expectations none ") + negative_scale + " sdpa");
  EXPECT_EQ(outcomes(), (std::vector{pass, nonfinite, pass, not_run}));
}

TEST_F(Running, AFunctionGetsOnlyTheKeywordsThatAreNotDefault) {
  expect_status(0,
                "attest run --jobs 1 --backend python:bad.py:logs_keywords sdpa sdpa:causal=top_left,scale=0.5 "
                "sdpa:kv_heads=1 sdpa:causal=bottom_right,q_len=3");
  EXPECT_EQ(read("keywords.txt"), "[]\n['is_causal', 'scale']\n['enable_gqa']\n['attn_mask']\n");
  EXPECT_EQ(report().results.back().route,
            (Strings{"explicit mask for bottom_right", "fallback: torch's own attention", "torch's kernel: flash"}));
}

TEST_F(Running, TheExampleFunctionPassesWhatItSupports) {
  EXPECT_TRUE(mentions(expect_status(0, "attest run smoke --backend python:$SOURCE/examples/my_kernel.py:sdpa"),
                       {"the function has no keyword 'attn_mask'"}));
}

TEST_F(Running, ACaseTooLargeForMemoryIsUnsupported) {
  expect_status(0, "attest run sdpa sdpa:batch=4000000000,q_len=4000000000 --backend torch-cpu-math");
  EXPECT_EQ(outcomes(), (std::vector{pass, unsupported}));
}

TEST_F(Running, AnEmptySelectionIsNotGreen) { expect_status(3, "attest run smoke --filter 'q_len > 1e6'"); }

TEST_F(Running, BadUsageExitsWith2AndNamesTheNearestWord) {
  write("c.yaml", "version: 1\ncases:\n  - {dtype: bf61}\n");
  const std::pair<std::string, std::string> mistakes[] = {
      {"run c.yaml", "c.yaml:3:13: unknown dtype 'bf61'; did you mean 'bf16'?"},
      {"run smok", "'smoke'"},
      {"rnu", "'run'"},
      {"run --bakend x", "'--backend'"},
      {"run --backend torch-cpu-flsh", "'torch-cpu-flash'"},
      {"run --filter 'qlen > 1'", "'q_len'"},
      {"run --shard 0/2", "I/N"},
      {"run --jobs 0", "--jobs"},
      {"run --expectations nowhere", "nowhere"},
      {"repro sdpa:q_len", "NAME=VALUE"},
      {"run --out c.yaml", "cannot write"}};
  for (const auto& [arguments, hint] : mistakes) EXPECT_TRUE(mentions(expect_status(2, "attest " + arguments), {hint}));
}

TEST_F(Running, DoctorSaysWhatIsMissingAndHowToGetIt) {
  EXPECT_TRUE(mentions(expect_status(0, "attest doctor --python ./nope"),
                       {"Found:\n", "\n  torch-cpu-math (cpu", "cannot run ./nope", "To get it"}));
  expect_status(0,
                "attest backends --json --backend torch-cpu-flash | python3 -c \"import json,sys; assert "
                "json.load(sys.stdin)[0]['caps']['flash']\"");
  expect_status(0,
                "attest list sdpa:dtype=f16 --json | python3 -c \"import json,sys; assert "
                "json.load(sys.stdin)[0]['parameters']['q_len'] == 16\"");
}

}  // namespace
}  // namespace attest
