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
  EXPECT_EQ(run.results.at(0).message, "RuntimeError: ${MY_TOKEN} at https://***@example.org/x");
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

TEST_F(Secrets, NoFieldAndNoEscapingLetsOneThrough) {
  write("leaky.py", R"py(
import json, os, pprint, shlex, sys, urllib.parse, xml.sax.saxutils
from numpy_kernel import attest_worker
names = ["DB_PASS", "MYSQL_PWD", "GPG_PASSPHRASE", "SLACK_WEBHOOK_URL", "SHORT_PASS", "SSH_KEY", "https_proxy", "JDBC_URL"]
values = [os.environ[name] for name in names]
def kernel(task):
    escapes = [repr, ascii, json.dumps, urllib.parse.quote_plus, xml.sax.saxutils.escape, shlex.quote, str.encode]
    print({name: os.environ[name] for name in names}, file=sys.stderr)
    pprint.pprint(values[2], sys.stderr, width=12)
    task.add_step(values[0])
    task.reply["kernel"] = values[1]
    shown = [str(escape(value)) for escape in escapes for value in values[:3]]
    raise RuntimeError(" ".join(shown) + json.dumps(repr(values[0])) + " https://MadeUpUser@example.org " + values[3][-20:-4])
attest_worker.serve({"facts": {"platform": "other", "device": values[2], "versions": {"mine": values[1]}}}, kernel)
)py");
  const std::string variables =
      R"sh(export DB_PASS='MadeUp\it'"'"'s "é" <&>' MYSQL_PWD=MadeUp-2222 GPG_PASSPHRASE='MadeUp three 3' \
    SLACK_WEBHOOK_URL=https://example.org/hook/0000MadeUp4444aaaabbbb SHORT_PASS=MadeUp \
    https_proxy=me:MadeUp/6@example.org:80 JDBC_URL='jdbc:db://example.org?password=MadeUp7' SSH_KEY='MadeUp line 1
MadeUp line 2'; )sh";
  write("junit.xml", "<testsuite><testcase name='t[MadeUp-2222]'><failure/></testcase></testsuite>");
  std::string said =
      expect_status(1, variables +
                           "attest run sdpa --backend 'exec:OWN_TOKEN=MadeUp-5555 python3 leaky.py' --run-id "
                           "\"$MYSQL_PWD\" --triage");
  said += expect_status(1, variables + "attest ingest junit.xml --out attest-out/ingested");
  said += expect_status(0, variables + "attest expect add attest-out --issue KERN-1 --to attest-out/rules.yaml");
  said += expect_status(1, variables + "attest repro sdpa --backend 'exec:python3 leaky.py'");
  EXPECT_FALSE(contains(said, "MadeUp")) << said;
  expect_status(1, "grep -r MadeUp attest-out .state");
  EXPECT_EQ(report().run.id, "${MYSQL_PWD}");
  EXPECT_EQ(report().results.at(0).route, Strings{"${DB_PASS}"});
}

TEST_F(Secrets, ASettingWithSuchANameStaysAsItIs) {
  expect_status(
      0,
      "TWO_PASS=1 CACHE_KEY=moody.py DB_PASSWORD=head_dim attest run sdpa:head_dim=8 --backend 'exec:TWO_PASS=1 "
      "python3 moody.py'");
  EXPECT_EQ(report().lanes.at(0).backend, "exec:TWO_PASS=1 python3 moody.py");
  EXPECT_EQ(report().results.at(0).case_id, "sdpa:head_dim=8");
}

}  // namespace
}  // namespace attest
