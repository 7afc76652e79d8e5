#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;
using Shortcuts = Sandbox;

const std::string counted_lane = " --backend python:counted.py:sdpa --jobs 1";

std::string with_simulated_gpu_oracle(const std::string& arguments) {
  return formatted("ATTEST_GPU_ORACLE={} attest run --oracle gpu {}",
                   shell_quoted(shell_command(build_path("libexec/attest/attest-oracle").string(), {"cpu"})),
                   arguments);
}

void expect_same_judgements(const Report& one, const Report& other) {
  ASSERT_EQ(one.results.size(), other.results.size());
  for (size_t i = 0; i < one.results.size(); ++i) {
    const Result &a = one.results[i], &b = other.results[i];
    ASSERT_EQ(a.outcome, b.outcome) << a.case_id;
    ASSERT_EQ(a.checks.size(), b.checks.size()) << a.case_id;
    // In float64 the reference's own rounding is a part of the error.
    for (size_t j = 0; j < a.checks.size() && a.outcome == pass && !contains(a.case_id, "f64"); ++j) {
      EXPECT_EQ(a.checks[j].tensor, b.checks[j].tensor);
      EXPECT_NEAR(a.checks[j].max_share, b.checks[j].max_share, 1e-4) << a.case_id;
      EXPECT_NEAR(a.checks[j].rms_share, b.checks[j].rms_share, 1e-4) << a.case_id;
    }
  }
}

TEST_F(Shortcuts, OnlyTheSameBitsPassAgainAndTheKernelStillRuns) {
  const std::string run = "attest run sdpa:q_len=1 sdpa:q_len=2 --reuse-passes attest-out" + counted_lane;
  EXPECT_TRUE(mentions(expect_status(2, run), {"attest-out"}));
  EXPECT_TRUE(mentions(expect_status(2, run + " --resume --out other"), {"attest-out"}));
  expect_status(0, "attest run sdpa:q_len=1 sdpa:q_len=2" + counted_lane);
  const Report first = report();
  EXPECT_TRUE(mentions(expect_status(0, run), {"Reused 2 of this run's 2"}));
  expect_same_judgements(first, report());
  expect_status(0, "python3 $SOURCE/tests/check_reports.py attest-out");
  write("worse", "");
  for (int again = 0; again < 2; ++again) {
    EXPECT_TRUE(mentions(expect_status(1, run), {"Reused 1 of this run's 1"}));
    EXPECT_EQ(outcomes(), (std::vector{pass, mismatch}));
  }
  EXPECT_EQ(shell("grep -c call events").output, "8\n");
}

TEST_F(Shortcuts, APassUnderAWiderClassIsNotReusedWithoutIt) {
  write("worse", "");
  expect_status(0, "attest run sdpa:q_len=2 --precision tf32 --out wide" + counted_lane);
  expect_status(1, "attest run sdpa:q_len=2 --reuse-passes wide" + counted_lane);
}

TEST_F(Shortcuts, TheGpuOracleJudgesAsTheCpuOracleDoes) {
  const std::string cases =
      "smoke sdpa:backward=true,causal=top_left,dtype=bf16,head_dim=8,kv_heads=2,kv_len=1500,q_heads=8,q_len=1500 "
      "sdpa:backward=true,dtype=f16,kv_len=90,mask=bool,mask_pattern=rows,q_len=70,window_left=30";
  expect_status(0, "attest run --oracle cpu --out cpu " + cases);
  EXPECT_TRUE(mentions(expect_status(0, with_simulated_gpu_oracle(cases)), {"The GPU oracle (simulated on the CPU)"}));
  const Report judged = report();
  expect_same_judgements(report("cpu"), judged);
  EXPECT_GT(std::ranges::count(judged.results, Shortcut::gpu_oracle, &Result::judged_by),
            judged.results.size() * 2 / 3);
  for (const Result& result : std::span(judged.results).last(4))
    EXPECT_EQ(result.judged_by, Shortcut::gpu_oracle) << result.case_id;
  expect_status(0, "python3 $SOURCE/tests/check_reports.py attest-out");
}

TEST_F(Shortcuts, TheGpuOracleInPythonJudgesAsTheCpuOracleDoes) {
  const std::string step =
      "seqs=5/77+0/3+3x1/300..40+2/0+5/9,page_size=16,causal=bottom_right,dtype=bf16,head_dim=128,q_heads=4,kv_heads=2";
  const std::map<std::string, std::string> cases_by_lane = {
      {"torch-cpu-flash",
       "sdpa:backward=true,causal=top_left,dtype=bf16,kv_heads=2,kv_len=90,q_heads=4,q_len=70 "
       "sdpa:backward=true,batch=2,dtype=f16,kv_len=90,mask=float,mask_pattern=rows,q_len=70,window_left=30"},
      {"python:features.py:sdpa --precision fast_tanh,prescaled_q",
       "sdpa:dtype=f16,softcap=5,lse=true "
       "sdpa:alibi=true,sinks=true,causal=bottom_right,kv_len=50,batch=3,varlen=true "
       "sdpa:alibi=true,causal=bottom_right,window_left=9,lse=true,seqs=2/50+1/7+2/20+1/31 "
       "sdpa:causal=bottom_right,head_dim=8,lse=true,seqs=3x1/2000+400/500+2/0+390/410"},
      {"python:serving.py:e4m3_only --precision requantised_q,fp8_weights", "sdpa:kv_quant=e4m3," + step},
      {"python:serving.py:token_scales", "sdpa:kv_quant=int8,descale=token," + step},
      {"python:serving.py:fp8_output", "sdpa:out_quant=true," + step}};
  for (const auto& [lane, cases] : cases_by_lane) {
    const std::string run = formatted("attest run {} --jobs 1 --backend {} --oracle ", cases, lane);
    expect_status(0, run + "cpu --out cpu");
    expect_status(0, formatted("{} {} gpu", python_oracle_setting(), run));
    const Report judged = report();
    expect_same_judgements(report("cpu"), judged);
    for (const Result& result : judged.results) EXPECT_EQ(result.judged_by, Shortcut::gpu_oracle) << result.case_id;
  }
}

TEST_F(Shortcuts, TheGpuOracleLeavesFailuresToTheCpuOracle) {
  write("worse", "");
  EXPECT_TRUE(mentions(expect_status(1, with_simulated_gpu_oracle("sdpa:q_len=1 sdpa:q_len=2" + counted_lane)),
                       {"passed 1 of the 2", "out[0,1,1,5]"}));
}

TEST_F(Shortcuts, AHugeCaseIsUnsupportedBesideAGpuOracleToo) {
  expect_status(0,
                "ATTEST_GPU_ORACLE=false attest run sdpa sdpa:batch=4000000000 sdpa:batch=4000000000,varlen=true"
                " --backend python:features.py:sdpa");
  EXPECT_EQ(outcomes(), (std::vector{pass, unsupported, unsupported}));
}

TEST_F(Shortcuts, AGpuOracleThatIsWrongOrMissingIsAnInfrastructureFault) {
  const std::string run = " attest run sdpa:q_len=1 sdpa:q_len=2 --oracle gpu" + counted_lane;
  EXPECT_TRUE(mentions(expect_status(3, "ATTEST_GPU_ORACLE='python3 lying_oracle.py'" + run),
                       {"the GPU oracle is wrong", "--oracle cpu"}));
  EXPECT_EQ(outcomes(), (std::vector{not_run, pass}));
  EXPECT_TRUE(mentions(expect_status(3, "ATTEST_GPU_ORACLE=false" + run), {"there is no GPU oracle"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest run --oracle tpu"), {"auto, cpu or gpu"}));
}

TEST_F(Shortcuts, ThePassesOfAGpuOracleThatTurnsOutWrongAreVoid) {
  write("worse", "");
  const std::string run = "attest run sdpa:inputs=flat,kv_len=1 sdpa:q_len=2" + counted_lane;
  expect_status(3, "ATTEST_GPU_ORACLE='python3 lying_oracle.py' " + run + " --oracle gpu");
  EXPECT_EQ(outcomes(), (std::vector{not_run, not_run}));
  EXPECT_TRUE(mentions(report().results[0].message, {"then found wrong"}));
  const std::string resumed = expect_status(1, run + " --oracle cpu --resume");
  EXPECT_FALSE(contains(resumed, "The journal gave") || contains(resumed, "damaged")) << resumed;
}

TEST_F(Shortcuts, TheCpuOracleNeverReusesAGpuOraclesPassEvenAtSecondHand) {
  const std::string run = "sdpa:q_len=1" + counted_lane;
  expect_status(0, with_simulated_gpu_oracle(run));
  EXPECT_TRUE(mentions(expect_status(0, "attest run --reuse-passes attest-out " + run), {"Reused 1"}));
  expect_status(0, "python3 $SOURCE/tests/check_reports.py attest-out");
  expect_status(0, "attest run --reuse-passes attest-out --oracle cpu " + run);
  EXPECT_EQ(report().results.at(0).judged_by, std::nullopt);
}

TEST_F(Shortcuts, AGpuOracleThatKeepsDyingIsGivenUpAndNamed) {
  write("dying.py",
        "import os\nfrom numpy_kernel import attest_worker\nattest_worker.serve({}, lambda task: os.abort())\n");
  EXPECT_TRUE(
      mentions(expect_status(0, "ATTEST_GPU_ORACLE='exec python3 dying.py' attest run smoke --oracle gpu --jobs 1"),
               {"passed 0 of", "The GPU oracle failed", "SIGABRT"}));
}

TEST_F(Shortcuts, EveryInstructionSetGivesTheSameInputsAndJudgements) {
  expect_status(0, "attest run smoke --backend torch-cpu-math --out best");
  for (const std::string level : {"avx2", "baseline"}) {
    expect_status(0, "ATTEST_SIMD=" + level + " attest run smoke --backend torch-cpu-math");
    expect_same_judgements(report("best"), report());
  }
}

}  // namespace
}  // namespace attest
