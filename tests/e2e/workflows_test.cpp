#include "base/format.h"
#include "base/yaml.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class Workflows : public Sandbox {
 protected:
  static YamlNode steps_of(const std::string& workflow, const std::string& job) {
    const YamlNode root = parse_yaml(read_text_file(source_path("ci/github/workflows/attest-" + workflow + ".yml")));
    return *root.find("jobs")->find(job)->find("steps");
  }

  // Runs a step of a workflow as GitHub would, but for its `if` and `env`.
  std::string step(int status, const std::string& workflow, const std::string& job, const std::string& name,
                   const std::string& variables) const {
    const YamlNode steps = steps_of(workflow, job);
    for (const YamlNode& each : steps.items) {
      if (each.optional_text("name") == name) write("step.sh", each.optional_text("run"));
    }
    return expect_status(
        status, formatted("GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md GITHUB_SHA=abc GITHUB_RUN_NUMBER=7 "
                          "GITHUB_OUTPUT=outputs GITHUB_REPOSITORY=a/b PATH=\"$PWD/bin:$PATH\" "
                          "SUITE=c.yaml {} bash -e step.sh; status=$?; rm step.sh; exit $status",
                          variables));
  }

  void write_gh(const std::string& script) const {
    write("bin/gh", "#!/bin/bash\n" + script);
    shell("chmod +x bin/gh");
  }

  // Trunk breaks q_len 1, and then 2. The pull request, made between the two, breaks 3. Returns the merge commit.
  std::string merge_a_pull_request() const {
    write("k.py",
          "import torch\ndef sdpa(q, k, v):\n    assert str(q.shape[2]) not in open('built').read()\n"
          "    return torch.nn.functional.scaled_dot_product_attention(q, k, v)\n");
    write("c.yaml", "version: 1\ncases: [{q_len: 1}, {q_len: 2}, {q_len: 3}, {q_len: 4}]\n");
    expect_status(0, R"(git init -q -b trunk && git config user.name t && git config user.email t@example.org &&
        mkdir broken && break_case() { touch broken/$1 && git add broken && git commit -qm $1; } &&
        break_case 1 && git checkout -qb change && break_case 3 && git checkout -q trunk && break_case 2 &&
        git checkout -q --detach && git merge -q --no-edit change)");
    return first_line(shell("git rev-parse HEAD").output);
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
    step(0, "nightly", "shard", "Run", formatted("{}MODE=slow ARCH=one SHARD={} SHARDS=2", lanes, shard));
  }
  step(0, "nightly", "report", "Merge", "ARCHES=one");
  EXPECT_TRUE(mentions(step(1, "nightly", "report", "Merge", "ARCHES='two one'"), {"::error::No shard of two"}));
  if (!exists(build_path("share/attest/dashboard/index.html"))) GTEST_SKIP() << "the dashboard's page is not built";
  step(0, "nightly", "report", "Build the dashboard", "EXPECTED=k/two");
  EXPECT_TRUE(mentions(expect_status(0, "attest history show --history history.db"), {"(run abc-7)"}));
}

TEST_F(Workflows, WithoutACachedReportTheGateRunsTheMergeCommitsParent) {
  const std::string merge = merge_a_pull_request();
  step(0, "pull-request", "gate", "Find the base", "");
  const std::string base = line_after(read("outputs"), "sha=");
  EXPECT_EQ(base, trimmed(shell("git rev-parse trunk").output));

  const std::string variables =
      formatted("BASE={} GITHUB_SHA={} BUILD='ls broken >built' LANES='--backend python:k.py:sdpa'", base, merge);
  step(0, "pull-request", "gate", "Run trunk", variables);
  EXPECT_EQ(outcomes("attest-trunk"), (std::vector{Outcome::error, Outcome::error, Outcome::pass, Outcome::pass}));
  step(0, "pull-request", "gate", "Run", variables);
  EXPECT_TRUE(mentions(step(1, "pull-request", "gate", "Judge", ""), {"sdpa:q_len=3 on"}));
  EXPECT_TRUE(mentions(read("summary.md"), {"New failures (1)", "Already failing on trunk (2)"}));

  EXPECT_TRUE(mentions(step(0, "pull-request", "gate", "Run trunk", variables + " BUILD=false"), {"No baseline"}));
  EXPECT_EQ(trimmed(shell("git rev-parse HEAD").output), merge);
  EXPECT_TRUE(mentions(step(1, "pull-request", "gate", "Judge", ""), {"3 new failures"}));
}

TEST_F(Workflows, TheHistoryIsTrunksNewestOnAnyPage) {
  if (shell("command -v jq").status != 0) GTEST_SKIP() << "needs jq";
  const auto artifact = [](int run, const std::string& branch, int repository = 1, bool expired = false) {
    return formatted(R"({{"expired": {}, "created_at": "2026-01-0{}T00:00:00Z", "workflow_run": {{"id": {},
                         "head_branch": "{}", "repository_id": 1, "head_repository_id": {}}}}})",
                     expired, run, run, branch, repository);
  };
  write("page1", formatted(R"({{"artifacts": [{}, {}, {}]}})", artifact(9, "topic"), artifact(8, "main", 2),
                           artifact(7, "main", 1, true)));
  write("page2", formatted(R"({{"artifacts": [{}, {}]}})", artifact(3, "main"), artifact(4, "main")));
  write("page3", formatted(R"({{"artifacts": [{}]}})", artifact(2, "main")));
  write_gh(R"([[ $1 == api ]] || exec echo "$@"
              [[ $* == *--paginate* ]] && pages=(page?) || pages=(page1)
              jq -r "${@: -1}" "${pages[@]}")");
  for (const auto& [workflow, job] : {std::pair("nightly", "report"), std::pair("audit", "audit")}) {
    EXPECT_EQ(step(0, workflow, job, "Fetch the history", "GITHUB_REF_NAME=main"),
              "run download 4 --name attest-history\n");
  }
  write_gh("exit 1");
  step(1, "nightly", "report", "Fetch the history", "");
}

TEST_F(Workflows, EveryArchIsAmongTheTenAnnotationsOfTheMerge) {
  write("bin/attest", "#!/bin/sh\n[ \"$3\" != --annotations ] || seq -f '::error title=attest%%3A t::%g' 8\n");
  shell("chmod +x bin/attest && mkdir -p shards/shard-a-1 shards/shard-b-1");
  const std::string output = step(1, "nightly", "report", "Merge", "ARCHES='a b c'");
  EXPECT_EQ(split(trimmed(output), '\n').size(), 10);
  EXPECT_TRUE(mentions(output, {"a%3A t::4", "b%3A t::4", "No shard of c", "There are more"}));
}

// download-artifact gives a single match no folder of its own.
TEST_F(Workflows, AShardsArtifactHoldsItsOwnFolder) {
  const auto input = [](const YamlNode& steps, const std::string& action, const std::string& name) {
    for (const YamlNode& each : steps.items) {
      if (each.optional_text("uses").starts_with(action)) return each.find("with")->optional_text(name);
    }
    return std::string();
  };
  EXPECT_EQ(input(steps_of("nightly", "shard"), "actions/upload-artifact", "path"), "shards/*/report.json");
  EXPECT_EQ(input(steps_of("nightly", "report"), "actions/download-artifact", "merge-multiple"), "true");
}

TEST_F(Workflows, APrivateRepositorysDashboardIsNotPublishedOpenlyUnasked) {
  write_gh("[[ $2 == */pages ]] && echo $PUBLIC_SITE || echo $PRIVATE");
  const auto publishes = [&](const std::string& variables) {
    write("outputs", "");
    step(0, "nightly", "publish", "Check who could read the site", variables);
    return contains(read("outputs"), "allowed=true");
  };
  EXPECT_FALSE(publishes("PRIVATE=true PUBLIC_SITE=true PUBLISH_OPENLY=false"));
  EXPECT_TRUE(publishes("PRIVATE=true PUBLIC_SITE=true PUBLISH_OPENLY=true"));
  EXPECT_TRUE(publishes("PRIVATE=true PUBLIC_SITE=false"));
  EXPECT_TRUE(publishes("PRIVATE=false PUBLIC_SITE=true"));
}

}  // namespace
}  // namespace attest
