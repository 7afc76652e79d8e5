#include "base/format.h"
#include "render/report_files.h"
#include "support/sandbox.h"
#include "support/simulated.h"

namespace attest {
namespace {

using enum Outcome;

class Auditing : public Sandbox {
 protected:
  void write_rules(const Strings& rules, const std::string& head = "") {
    std::string text = "version: 1\n" + head + "rules:\n";
    for (const std::string& rule : rules)
      text += "  - {" + rule + (contains(rule, "issue:") ? "" : ", issue: a/b#1") + "}\n";
    write("expectations/r.yaml", text);
  }

  void write_report(const std::string& name, const std::vector<Lane>& lanes, const Behaviour& behaviour) {
    write_reports(simulate(suite_ids("smoke"), lanes, behaviour), folder / name);
  }

  std::string audit(int status, const std::string& flags = "") {
    return expect_status(status, "attest audit --cases smoke --issue-cache cache.json " + flags);
  }
};

Outcome fails_without_flash(const Case& c, const Lane& lane) {
  return c.dtype == DType::bf16 && !lane.facts.caps.at("flash") ? mismatch : pass;
}

TEST_F(Auditing, ProposesACapabilityForAnArchListAndOneFileServesTwoVersions) {
  Lane experimental = simulated_lane("rocm", "gfx1101", true);
  experimental.name = "experimental";
  experimental.env = {{"TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL", "1"}};
  std::vector<Lane> lanes = {simulated_lane("rocm", "gfx1101", false), simulated_lane("rocm", "gfx1200", false),
                             simulated_lane("rocm", "gfx942", true), experimental};
  write_report("old", lanes, fails_without_flash);
  write_rules({"id: navi, when: 'arch in [\"gfx1101\", \"gfx1200\"] and dtype == bf16', expect: skip"});
  EXPECT_TRUE(mentions(audit(0, "--as old"), {"arch_list", "when: not caps.flash and dtype == bf16", "simulated"}));
  EXPECT_TRUE(mentions(audit(1, "old"), {"arch_list", "too_broad", "needless_skip", "expect: mismatch"}));

  write_rules({"id: navi, when: not caps.flash and dtype == bf16, expect: mismatch, max_error: 5"});
  expect_status(0, "attest judge old");
  for (Lane& lane : lanes) lane.facts.versions["torch"] = "2.15.0+rocm7";
  write_report("new", lanes, [](auto&, auto&) { return pass; });
  expect_status(1, "attest judge new");
  EXPECT_TRUE(
      mentions(expect_status(0, "attest expect prune old new"), {"dtype == bf16 and version.torch < \"2.15.0\""}));
  expect_status(0, "attest judge old && attest judge new");
  EXPECT_TRUE(mentions(audit(0, "old new"), {"OK: 0 problems, 0 pieces"}));
}

TEST_F(Auditing, NoticesOneFailureOnEveryVendor) {
  write_report("r", {simulated_lane("rocm", "gfx942", false), simulated_lane("cuda", "sm80", false)},
               fails_without_flash);
  write_report("passing", {simulated_lane("cuda", "sm90", true)}, fails_without_flash);
  write_rules({"id: amd, when: platform == 'rocm' and dtype == bf16, expect: mismatch"});
  EXPECT_TRUE(mentions(audit(0, "r"), {"every_vendor", "(cuda, rocm)"}));
  audit(1, "r --fail-on every_vendor");
  audit(0, "r passing --fail-on every_vendor");
}

TEST_F(Auditing, FindsRotInTheRulesAloneAndKeepsMarkupAsText) {
  write_rules(
      {"id: wide, when: dtype == f16, expect: [error, crash], expires: 2027-03-01",
       "id: inner, when: dtype == f16 and q_len > 16, expect: error",
       "id: other, when: dtype == f16 and q_len == 1, expect: mismatch",
       "id: <b>|never, when: q_len == 77777, expect: error",
       "id: nowhere, when: version.torch < '2' and version.torch > '3', expect: error",
       "id: elsewhere, when: arch == 'gfx950' and dtype == f64, expect: error, issue: reports/findings/lost.md"});
  const std::string json = joined(words(audit(1, "--json --today 2027-03-02")), " ");
  for (const auto& [kind, rule] : {std::pair{"expired", "wide"},
                                   {"shadowed", "inner"},
                                   {"conflicting", "other"},
                                   {"matches_nothing", "<b>|never"},
                                   {"matches_nothing", "nowhere"},
                                   {"missing_issue", "elsewhere"}}) {
    EXPECT_TRUE(mentions(json, {formatted(R"("kind": "{}", "gates": true, "rule": "{}")", kind, rule)}));
  }
  EXPECT_TRUE(
      mentions(audit(1, "--today 2027-03-01 --markdown"), {"| &lt;b&gt;\\|never |", "| gfx950 |", "5 problems"}));
  audit(0, "--fail-on none");
}

TEST_F(Auditing, TheShippedRulesAndTheExamplesHaveNoProblem) {
  audit(0, "--cases nightly --cases large");
  audit(0, "--cases pr --expectations $SOURCE/examples/expectations --as $SOURCE/examples/lanes/rocm.yaml");
}

TEST_F(Auditing, ExplainsACaseForAnotherMachine) {
  write_rules({"id: navi, when: not caps.flash and (q_len > 6400 or dtype == bf16), expect: mismatch"});
  EXPECT_TRUE(mentions(
      expect_status(0, "attest explain sdpa:dtype=bf16 --as $SOURCE/examples/lanes/rocm.yaml"),
      {"MATCHES navi", "because dtype == bf16 (dtype is bf16)", "not navi: not caps.flash (caps.flash is true)"}));
  EXPECT_TRUE(mentions(expect_status(0, "attest explain sdpa"), {"torch-cpu-math", "No rule matches"}));
  write_report("r", {simulated_lane("rocm", "gfx1101", false)}, fails_without_flash);
  write("lane.yaml", "platform: rocm\narch: gfx942\ncaps: {flash: true}\n");
  expect_status(0, "attest judge r");
  EXPECT_TRUE(mentions(expect_status(1, "attest judge r --as lane.yaml"), {"gfx942, simulated"}));
  for (const char* typo : {"dtpye == bf16", "dtype == bf61", "caps.flsh", "platform == 'rcom'"}) {
    write_rules({formatted("id: r, when: {}, expect: mismatch", typo)});
    EXPECT_TRUE(mentions(expect_status(2, "attest judge r"), {"r.yaml:3:", "unknown"}));
  }
}

TEST_F(Auditing, AddsARuleForARealBugAndPrunesIt) {
  write("c.yaml",
        "version: 1\nmatrices:\n- {name: m, axes: {scale: [-0.3, -1, 0.5, 1], causal: [none, top_left], dtype: [f32, "
        "f64]}}\n");
  write("expectations/cpu.yaml", "# Ours.\nversion: 1\nwhen: platform == \"cpu\"\nrules: []  # none yet\n");
  expect_status(1, "attest run c.yaml");
  expect_status(2, "attest expect add attest-out --issue TODO");
  EXPECT_TRUE(mentions(expect_status(0, "attest expect add attest-out --issue a/b#5"),
                       {"+    when: backend == \"torch-cpu-flash\" and ", "causal == top_left and scale <= 0"}));
  expect_status(0, "attest judge attest-out && attest run c.yaml");
  expect_status(1,
                "attest run c.yaml --backend torch-cpu-math --out fixed && sed -i s/torch-cpu-math/torch-cpu-flash/g "
                "fixed/report.json && attest judge fixed");
  expect_status(0, "attest expect prune fixed");
  EXPECT_EQ(read("expectations/cpu.yaml"), "# Ours.\nversion: 1\nwhen: platform == \"cpu\"\nrules:  # none yet\n");
}

TEST_F(Auditing, ARuleFromOneBackendNamesItInAFileThatServesSeveral) {
  write_rules({"id: other, when: backend == 'torch-cuda-flash' and alibi, expect: error"},
              "when: backend matches 'torch-*'\n");
  write_report("r", {simulated_lane("cuda", "sm90", false)}, fails_without_flash);
  EXPECT_TRUE(mentions(expect_status(0, "attest expect add r --issue a/b#2"),
                       {"when: backend == \"torch-cuda-auto\" and dtype == bf16"}));
}

TEST_F(Auditing, PruningKeepsWhatWasNotTriedAndIgnoresOtherBugs) {
  write_rules({"id: two, when: 'arch in [\"gfx942\", \"gfx950\"] and dtype == f16', expect: mismatch",
               "id: flaky, when: dtype == f16, expect: error, sometimes: true",
               "id: either, when: dtype == f64 or backward, expect: error",
               "id: fixed, when: causal == top_left, expect: nonfinite",
               "id: wide, when: dtype == bf16 and q_len > 1, expect: mismatch"});
  write_report("r", {simulated_lane("rocm", "gfx942", true)},
               [](const Case& c, auto&) { return c.dtype == DType::bf16 && c.q_len > 64 ? mismatch : pass; });
  EXPECT_TRUE(mentions(expect_status(0, "attest expect prune r --partial"), {"Kept flaky", "Removed fixed"}));
  EXPECT_TRUE(mentions(read("expectations/r.yaml"), {"when: 'arch == \"gfx950\" and dtype == f16',", "when: backward,",
                                                     "when: dtype == bf16 and q_len > 64,"}));
  expect_status(0, "attest judge r");
}

TEST_F(Auditing, ShowsTheCoverageThatAChangeGivesUp) {
  const auto cases = [](const char* lengths) {
    return formatted("version: 1\nmatrices:\n- {{name: m, axes: {{q_len: [{}]}}}}\n", lengths);
  };
  write("c.yaml", cases("1, 2, 3, 4"));
  write_rules({"id: r, when: q_len == 1 and arch == 'sm80', expect: error, issue: TODO"},
              "require: [{id: enough, at_least: 4}]\n");
  expect_status(0,
                "git init -q . && git add c.yaml expectations && git -c user.name=test -c user.email=test@localhost "
                "commit -qm base");
  write("c.yaml", cases("1, 2, 3"));
  write_rules({"id: renamed, when: q_len <= 3 and arch == 'sm80', expect: error"});
  const std::string command = "attest audit --cases c.yaml --against ";
  EXPECT_TRUE(mentions(expect_status(1, command + "HEAD --fail-on coverage_given_up"),
                       {"newly excuses error in 2 cases on sm80", "no longer has 1 case, such as sdpa:q_len=4",
                        "requirement of 4 cases is gone"}));
  expect_status(2, command + "no-such-branch");
}

TEST_F(Auditing, SyncsIssueStatesAndThenWorksOffline) {
  Strings rules;
  for (int n = 1; n <= 9; ++n)
    rules.push_back(formatted("id: r{0}, when: lane == 'l{0}', expect: error, issue: a/b#{0}", n));
  write_rules(rules);
  const std::string mock = " python3 $SOURCE/tests/mock_github.py attest audit --cases smoke --issue-cache cache.json";
  expect_status(0, mock + " && test ! -e requests.txt");
  EXPECT_TRUE(mentions(expect_status(3, "GH_TOKEN=wrong" + mock + " --sync"), {"refused the token"}));
  EXPECT_TRUE(
      mentions(expect_status(1, "GH_TOKEN=s3cret" + mock + " --sync"), {"after 7 of 9 issues", "rate limit lifts in"}));
  EXPECT_TRUE(mentions(read("requests.txt"), {"/issues/40 200 Bearer s3cret", "/issues/7 429", "/issues/7 200"}));
  EXPECT_FALSE(contains(read("requests.txt"), "/issues/9") || contains(read("cache.json"), "s3cret"));
  EXPECT_TRUE(mentions(audit(1),
                       {"a/b#2 was closed (not_planned)", "a/b#3 was merged", "issue: https://github.com/c/d/issues/40",
                        "a/b#5 was deleted", "a/b#6 does not exist", "2 GitHub issues is unknown", "3 problems"}));
  write_rules({rules[1]});
  EXPECT_TRUE(mentions(expect_status(1, mock + " --sync"), {"a/b#2 was closed"}));
  EXPECT_TRUE(mentions(read("requests.txt"), {"/issues/2 304"}));
}

TEST_F(Auditing, CoverageCannotVanish) {
  write("c.yaml", "version: 1\nmatrices:\n- {name: m, axes: {v_head_dim: [32, 64], q_len: [1, 2]}}\n");
  expect_status(0, "attest run c.yaml --backend k=torch-cpu-math --out base");
  const std::string run = "attest run c.yaml --backend k=torch-cpu-flash";
  EXPECT_TRUE(mentions(expect_status(1, run + " --baseline base"), {"k lost 2 cases", "unsupported"}));
  expect_status(2, "attest run c.yaml --baseline base");
  write_rules({}, "require:\n- {id: narrow-v, lanes: lane == 'k', when: v_head_dim < head_dim}\n");
  EXPECT_TRUE(mentions(expect_status(1, run), {"'narrow-v'", "2 unsupported"}));
  EXPECT_TRUE(mentions(read("attest-out/junit.xml"), {"coverage"}));
  expect_status(0,
                "attest judge base && attest repro sdpa --backend k=torch-cpu-flash && python3 "
                "$SOURCE/tests/check_reports.py attest-out");
  write_rules({"id: s, when: q_len == 1, expect: skip"}, "require: [{id: count, at_least: 3}]\n");
  EXPECT_TRUE(
      mentions(expect_status(1, "attest run c.yaml --backend torch-cpu-math"), {"compared 2 cases", "2 skipped"}));
  EXPECT_TRUE(mentions(expect_status(1, "attest run c.yaml --backend torch-cpu-math --run-skipped"),
                       {"2 passed unexpectedly"}));
}

}  // namespace
}  // namespace attest
