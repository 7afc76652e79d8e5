#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;
using BadKernels = Sandbox;

// Succeeds once none of the processes named in ./pids is left.
constexpr const char* all_gone =
    "for i in $(seq 50); do alive=0; for p in $(cat pids); do grep -qs 'State:.[^Z]' /proc/$p/status && alive=1; done;"
    "[ $alive = 0 ] && exit 0; sleep 0.1; done; exit 1";
constexpr const char* await_pids = "for i in $(seq 600); do [ -e pids ] && break; sleep 0.1; done; ";

TEST_F(BadKernels, EachFaultCostsOneCase) {
  write("c.yaml", "version: 1\nmatrices:\n- axes: {q_len: [3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20]}");
  const std::string output =
      expect_status(1, "attest run c.yaml --backend python:bad.py:by_length --jobs 1 --timeout 3");
  ASSERT_EQ(outcomes(), (std::vector{mismatch, pass, nonfinite, pass, crash, pass, timeout, pass, mismatch, pass, crash,
                                     pass, error, pass, mismatch, pass, mismatch, pass}));
  const auto results = report().results;
  EXPECT_EQ(results[2].checks[0].worst->index, (Shape{0, 1, 2, 3}));
  EXPECT_EQ(results[4].signal, "SIGSEGV");
  EXPECT_TRUE(mentions(results[4].stderr_tail, {"last words"}));
  EXPECT_TRUE(mentions(results[8].message, {"expected f32[1,2,11,64], got f32[1,11,2,64]"}));
  EXPECT_EQ(results[10].exit_status, 0);
  EXPECT_TRUE(
      mentions(output, {"worst: out[", "x the bound", "attest repro sdpa:q_len=3 --backend python:bad.py:by_length"}));
  EXPECT_FALSE(contains(output, "\x1b"));
  expect_status(0, "python3 $SOURCE/tests/check_reports.py attest-out");
}

TEST_F(BadKernels, PrintingMegabytesStillPasses) {
  EXPECT_LT(expect_status(0, "attest run sdpa sdpa:q_len=3 --backend python:bad.py:chatty --jobs 1").size(), 1000);
  EXPECT_EQ(outcomes(), (std::vector{pass, pass}));
}

TEST_F(BadKernels, ALaneThatRefusesEverythingIsInfrastructure) {
  EXPECT_TRUE(mentions(expect_status(3, "attest run smoke --backend python:bad.py:refuses --backend torch-cpu-math"),
                       {"not today", "compared no valid case"}));
  EXPECT_TRUE(
      mentions(read("attest-out/junit.xml"), {"<error message=\"python:bad.py:refuses compared no valid case"}));
}

TEST_F(BadKernels, AGpuLaneWithoutAGpuIsInfrastructure) {
  expect_status(3,
                "CUDA_VISIBLE_DEVICES= attest run sdpa --backend torch-cuda-flash --backend torch-rocm-flash --backend "
                "python:bad.py:chatty --device cuda");
  EXPECT_EQ(outcomes(), (std::vector{not_run, not_run, not_run}));
}

TEST_F(BadKernels, AFunctionThatCannotBeLoadedSaysWhy) {
  write("broken.py", "x = 1\nimport no_such_module\n");
  EXPECT_TRUE(mentions(
      expect_status(
          3, "attest run sdpa --backend python:bad.py:chaty --backend python:nope.py:f --backend python:broken.py:f"),
      {"did you mean 'chatty'", "no such file: nope.py", "broken.py\", line 2"}));
  EXPECT_TRUE(mentions(expect_status(3, "attest run sdpa --backend python:bad.py:chatty --python ./nope"),
                       {"cannot run ./nope"}));
}

TEST_F(BadKernels, AForcedLaneThatRanAnotherKernelIsAnError) {
  EXPECT_TRUE(mentions(expect_status(1, "attest run sdpa --backend 'exec:python3 raw_worker.py wrong_kernel'"),
                       {"forces the kernel 'flash', but 'math' ran"}));
}

TEST_F(BadKernels, ABrokenProtocolIsExplained) {
  EXPECT_TRUE(mentions(expect_status(1, "attest run sdpa --backend 'exec:python3 raw_worker.py garbage'"),
                       {"broke the protocol"}));
  EXPECT_TRUE(
      mentions(expect_status(3, "attest run sdpa --backend 'exec:python3 raw_worker.py future'"), {"got protocol 99"}));
}

TEST_F(BadKernels, ALostContextGetsANewWorker) {
  expect_status(1, "attest run sdpa sdpa:seed=1 --jobs 1 --backend 'exec:python3 raw_worker.py lost_context'");
  EXPECT_NE(report().results[0].message, report().results[1].message);
}

TEST_F(BadKernels, TheTimeoutExcludesStartUp) {
  expect_status(3, "attest run sdpa --timeout 1 --backend 'exec:python3 raw_worker.py slow_start'");
  EXPECT_EQ(outcomes(), std::vector{unsupported});
}

TEST_F(BadKernels, NoProcessOutlivesARun) {
  expect_status(0, "attest run sdpa --backend python:bad.py:leaves_a_daemon");
  expect_status(0, all_gone);
}

TEST_F(BadKernels, NoProcessOutlivesAKilledRun) {
  shell(std::string("{ attest run sdpa:q_len=9 --backend python:bad.py:leaves_a_daemon >log 2>&1 & }; ") + await_pids +
        "kill -9 $!");
  ASSERT_FALSE(read("pids").empty());
  expect_status(0, all_gone);
}

TEST_F(BadKernels, ATerminatedRunLeavesACompleteReport) {
  expect_status(3,
                std::string("{ attest run sdpa:q_len=9 sdpa --jobs 1 --backend python:bad.py:leaves_a_daemon & }; ") +
                    await_pids + "kill $!; wait $!");
  EXPECT_EQ(outcomes(), (std::vector{not_run, not_run}));
}

}  // namespace
}  // namespace attest
