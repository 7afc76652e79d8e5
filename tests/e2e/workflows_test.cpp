#include "support/sandbox.h"
#include "text/format.h"
#include "text/yaml.h"

namespace attest {
namespace {

class Workflows : public Sandbox {
 protected:
  // Runs a step of a workflow as GitHub would, but for its `if` and `env`.
  std::string step(int status, const std::string& workflow, const std::string& job, const std::string& name,
                   const std::string& variables) const {
    const YamlNode root = parse_yaml(read_text_file(source_path("ci/github/workflows/attest-" + workflow + ".yml")));
    for (const YamlNode& each : root.find("jobs")->find(job)->find("steps")->items) {
      if (each.optional_text("name") == name) write("step.sh", each.optional_text("run"));
    }
    return expect_status(
        status, formatted("GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md GITHUB_SHA=abc GITHUB_RUN_NUMBER=7 "
                          "SUITE=c.yaml {} bash -e step.sh; status=$?; rm step.sh; exit $status",
                          variables));
  }
};

TEST_F(Workflows, GateAndPublish) {
  write_seeded_cases(60);
  write("k", "#!/bin/sh\nexec python3 nightly_worker.py ${MODE:-unstable}\n");
  const std::string lanes = "LANES='--backend k=exec:./k --jobs 1' ";
  shell("chmod +x k");
  step(0, "pull-request", "gate", "Run", lanes + "NIGHT=5");
  EXPECT_TRUE(mentions(step(1, "pull-request", "gate", "Judge", ""), {"::error title=attest%3A 1 new failure on k::"}));
  step(0, "pull-request", "gate", "Keep the report as trunk's", "");
  EXPECT_EQ(step(0, "pull-request", "gate", "Judge", ""), "");
  step(0, "pull-request", "gate", "Run", lanes + "NIGHT=6");
  EXPECT_TRUE(mentions(step(1, "pull-request", "gate", "Judge", ""),
                       {"::error title=attest%3A New failures::", "seed=1 on k"}));
  EXPECT_TRUE(mentions(read("summary.md"), {"### attest, FAILED", "### Already failing on trunk (1)"}));
  step(1, "pull-request", "gate", "Run", "LANES=--no-such-flag");
  write("expectations/r.yaml",
        "version: 1\nrules: [{id: r, when: seed == 9, expect: mismatch, issue: generated/data#1}]");
  step(0, "pull-request", "gate", "Run", lanes + "NIGHT=5");
  EXPECT_TRUE(mentions(step(1, "pull-request", "gate", "Judge", ""), {"Newly passing against a rule"}));

  write("expectations/r.yaml",
        "version: 1\nrules: [{id: r, when: seed % 13 == 5, expect: mismatch, issue: generated/data#1}]");
  for (const int shard : {1, 2}) {
    step(0, "nightly", "shard", "Run", formatted("{}MODE=slow SHARD={} SHARDS=2", lanes, shard));
    shell(formatted("install -D attest-out/report.json shards/shard-one-{}/report.json", shard));
  }
  step(0, "nightly", "report", "Merge", "ARCHES=one");
  EXPECT_TRUE(mentions(step(1, "nightly", "report", "Merge", "ARCHES='two one'"), {"::error::No shard of two"}));
  if (!exists(build_path("share/attest/dashboard/index.html"))) GTEST_SKIP() << "the dashboard's page is not built";
  step(0, "nightly", "report", "Build the dashboard", "EXPECTED=k/two");
  EXPECT_TRUE(mentions(expect_status(0, "attest history show --history history.db"), {"(run abc-7)"}));
}

}  // namespace
}  // namespace attest
