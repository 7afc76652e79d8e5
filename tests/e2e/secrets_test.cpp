#include "support/sandbox.h"

namespace attest {
namespace {

using Secrets = Sandbox;

TEST_F(Secrets, NothingThatARunWritesHoldsOne) {
  write("leaky.py",
        "import os, sys\ndef sdpa(q, k, v):\n"
        "    print(os.environ['PGPASSWORD'], 'ghp_' + 'MadeUp1' * 6, file=sys.stderr)\n"
        "    raise RuntimeError(os.environ['MY_TOKEN'] + ' at https://me:MadeUp2@example.org/x')\n");
  const std::string variables =
      "export MY_TOKEN=MadeUp-3333 PGPASSWORD=MadeUp-4444 PLAIN=MadeUp-5555 OMP_NUM_THREADS=1; ";
  expect_status(1, variables +
                       "attest run sdpa --backend python:leaky.py:sdpa --triage --backend \"exec:A=$MY_TOKEN python3 "
                       "nightly_worker.py slow\"");
  expect_status(0, "attest history add attest-out --history attest-out/history.db");
  write("junit.xml",
        "<testsuite><testcase name='t'><failure message='MadeUp-3333'>MadeUp-4444</failure></testcase></testsuite>");
  expect_status(1, variables + "attest ingest junit.xml --out attest-out/ingested");
  expect_status(1, "grep -r MadeUp attest-out");
  const Report run = report();
  EXPECT_EQ(run.results.at(0).message, "RuntimeError: ${MY_TOKEN} at https://me:***@example.org/x");
  EXPECT_TRUE(mentions(run.results.at(0).stderr_tail, {"${PGPASSWORD} ghp_***"}));
  EXPECT_EQ(run.lanes.at(1).backend, "exec:A=${MY_TOKEN} python3 nightly_worker.py slow");
  EXPECT_EQ(run.lanes.at(1).env.at("OMP_NUM_THREADS"), "1");
  expect_status(1, variables + "attest run --resume");
}

TEST_F(Secrets, ARuleCannotHaveOneRecorded) {
  const std::string rule = "version: 1\nrules: {id: r, expect: skip, issue: generated/data#1, when: env.";
  write("r.yaml", rule + "PGPASSWORD == 'x'}");
  EXPECT_TRUE(mentions(expect_status(2, "attest run sdpa --expectations r.yaml"), {"secret"}));
  write("r.yaml", rule + "PROXY == 'x'}");
  EXPECT_TRUE(mentions(expect_status(2, "PROXY=http://me:word@example.org attest run sdpa --expectations r.yaml"),
                       {"PROXY holds what looks like a secret"}));
}

TEST_F(Secrets, CaseAndRuleFilesStartNoProgram) {
  const std::string text = "\"$(touch started) `touch started`; touch started\"";
  write("c.yaml", "version: 1\ncases: {seed: 5, name: !!python/object/apply:os.system " + text + "}");
  write("expectations/r.yaml", "version: 1\nrules:\n- {id: " + text + ", reason: " + text +
                                   ", expect: mismatch, issue: 'https://example.org/1;touch$IFS\"started\"', when: "
                                   "'backend != \"exec:touch started\"'}");
  expect_status(0,
                "attest run c.yaml --backend 'exec:python3 nightly_worker.py slow' --triage --dashboard && attest "
                "audit attest-out --cases c.yaml");
  write("c.yaml", "version: 1\ncases: {backend: 'exec:touch started'}");
  expect_status(2, "attest run c.yaml");
  write("c.yaml", "version: 1\nmatrices: {axes: {seed: 1}, where: __import__('os').system('touch started')}");
  expect_status(2, "attest run c.yaml");
  EXPECT_FALSE(exists(folder / "started"));
}

}  // namespace
}  // namespace attest
