#include "base/format.h"
#include "render/report_files.h"
#include "results/json.h"
#include "support/sandbox.h"
#include "support/simulated.h"

namespace attest {
namespace {

constexpr const char* markup = "<img src=x onerror=alert(1)></script>";

class Dashboard : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    if (!exists(build_path("share/attest/dashboard/index.html"))) GTEST_SKIP() << "the dashboard's page is not built";
    write("c.yaml", R"(version: 1
matrices:
  - {name: edges, axes: {q_len: [1, 16, 64], kv_len: [63, 64, 65, 127, 128, 129, 193], head_dim: [8]}}
  - {name: seeds, axes: {seed: [1, 2, 3, 4, 5]}}
cases: [{dtype: bf16}]
)");
    write("expectations/r.yaml", formatted(R"(version: 1
rules:
  - {{id: was-fixed, when: lane == "unstable" and seed == 5, expect: mismatch, issue: "https://example.org/issues/1"}}
  - {{id: comes-and-goes, when: lane == "unstable" and seed == 1, expect: mismatch, issue: generated/data#2}}
  - {{id: marked-up, when: lane == "hostile" and seed == 1, expect: error, issue: "javascript:alert(3);", reason: "{}"}}
)",
                                           markup));
    write("tests.xml", R"(<testsuite name="s"><testcase classname="t" name="ok"/><testcase classname="t"
name="&lt;img src=x onerror=alert(1)&gt;&lt;/script&gt; [x](javascript:alert(2)) ##[error]"><failure message="a&#10;::error::forged"/></testcase></testsuite>)");
  }

  static std::string lane(const std::string& name, const std::string& mode) {
    return formatted(" --backend '{}=exec:python3 nightly_worker.py {}'", name, mode);
  }

  // Only the date is made up.
  void run_night(int night, const std::string& name, const std::string& command) const {
    const std::string out = formatted("nights/{}-{}", night, name);
    EXPECT_NE(shell(formatted("NIGHT={} {} --out {}", night, command, out)).status, 2);
    Report ran = report(out);
    ran.run.started = simulated_night(night);
    ran.run.id = formatted("n{}", night);
    write(out + "/report.json", to_json(ran));
  }
};

TEST_F(Dashboard, WorksInChromium) {
  if (shell("command -v \"${CHROMIUM:-chromium}\"").status != 0) GTEST_SKIP() << "chromium is not on PATH";
  for (int night = 1; night <= 8; ++night) {
    run_night(night, "a",
              "attest run c.yaml --jobs 1" + lane("unstable", "unstable") + (night == 8 ? " --triage" : "") +
                  (night <= 3 ? lane("retired", "tile_edge") : ""));
    for (const std::string arch : {"older", "newer"})
      run_night(night, arch, formatted("ARCH={} attest run c.yaml --jobs 1{}", arch, lane("tiled", "tile_edge")));
  }
  run_night(8, "b", "attest run sdpa:seed=1 sdpa:seed=2 --backend broken=exec:false" + lane("hostile", "hostile"));
  run_night(8, "c", "attest ingest tests.xml");
  expect_status(
      0, formatted(
             "attest dashboard nights --out site --expect-lane promised/gfx000 --expect-lane tiled/older --title '{}'",
             markup));
  EXPECT_TRUE(
      mentions(expect_status(0, shell_quoted(build_path("deps/dashboard/bin/node").string()) +
                                    " --test --test-reporter=tap $SOURCE/reports/dashboard/tests/views.test.mjs"),
               {"# pass 10", "# fail 0"}));
}

TEST_F(Dashboard, TellsTheTruthEachMorningInChromium) {
  if (shell("command -v \"${CHROMIUM:-chromium}\"").status != 0) GTEST_SKIP() << "chromium is not on PATH";
  EXPECT_TRUE(
      mentions(expect_status(0, shell_quoted(build_path("deps/dashboard/bin/node").string()) +
                                    " --test --test-reporter=tap $SOURCE/reports/dashboard/tests/mornings.test.mjs"),
               {"# fail 0", "# skipped 0"}));
}

TEST_F(Dashboard, MarkupStaysTextInMarkdownJUnitAndAnnotations) {
  expect_status(0, "attest run sdpa:seed=2 --backend hostile=exec:'python3 nightly_worker.py tile_edge' --out trunk");
  const std::string log = expect_status(1, "GITHUB_ACTIONS=true attest run sdpa:seed=1 sdpa:seed=2 --out run" +
                                               lane("hostile", "hostile")) +
                          expect_status(1, "GITHUB_ACTIONS=true attest ingest tests.xml --lane hostile --out tests");
  EXPECT_TRUE(mentions(log, {"forged"}));
  EXPECT_FALSE(contains(log, "##["));
  for (const std::string& line : split(log, '\n')) EXPECT_FALSE(trimmed(line).starts_with("::")) << line;

  Report passing = report("tests");
  for (Result& result : passing.results)
    std::tie(result.outcome, result.verdict) = std::pair(Outcome::pass, Verdict::ok);
  write_reports(passing, folder / "tests-on-trunk");
  for (const std::string command : {"summary run", "summary tests", "diff trunk run", "diff tests-on-trunk tests"}) {
    const std::string page = expect_status(1, formatted("attest {} --markdown", command));
    EXPECT_TRUE(mentions(page, {"&lt;img src=x onerror=alert(1)&gt;&lt;/script&gt;", "\\[x\\](javascript"}));
    EXPECT_FALSE(contains(page, "<")) << page;
    const Strings lines =
        split(trimmed(expect_status(1, formatted("attest {} --annotations >said; status=$?; grep -vE '^::[a-z]+ "
                                                 "title=attest%3A (Lost|Infra|Newly)' said; exit $status",
                                                 command))),
              '\n');
    ASSERT_EQ(lines.size(), 1) << joined(lines, "\n");
    EXPECT_TRUE(lines[0].starts_with("::error title=attest%3A ")) << lines[0];
    EXPECT_TRUE(mentions(lines[0], {markup}));
  }
  EXPECT_TRUE(
      mentions(expect_status(1, "attest summary run --annotations"), {"100%250A", "%0A  stderr| ::error::forged"}));
  EXPECT_TRUE(
      mentions(expect_status(0,
                             "python3 -c \"import sys, xml.etree.ElementTree as x; [print(e.tag, e.attrib, e.text) for "
                             "f in sys.argv[1:] for e in x.parse(f).iter()]\" run/junit.xml tests/junit.xml"),
               {std::string("stderr| RuntimeError: ") + markup, std::string("t::") + markup, "]]>"}));
  expect_status(0,
                "GITHUB_ACTIONS=true attest summary run --json | python3 -c 'import json, sys; assert \"##[error]\" in "
                "json.load(sys.stdin)[\"results\"][0][\"message\"]'");
}

TEST_F(Dashboard, ARunPointsToItsOwnAndReplacesOnlyAttestsFiles) {
  const std::string output =
      expect_status(0, "attest run sdpa --dashboard --expectations none" + lane("k", "tile_edge"));
  EXPECT_TRUE(last_lines(trimmed(output), 1)[0].starts_with("Dashboard: file:///"));
  EXPECT_TRUE(mentions(output, {"attest%20t%C3%A9st%20", "/attest-out/dashboard/index.html"}));
  write("attest-out/dashboard/CNAME", "example.org");
  expect_status(0, "attest dashboard attest-out --expectations none --out attest-out/dashboard");
  EXPECT_EQ(words(expect_status(0, "ls attest-out/dashboard")).size(), 3);
  write("mine/index.html", "<p>Mine");
  EXPECT_TRUE(mentions(expect_status(2, "attest dashboard attest-out --out mine"), {"is not attest's"}));
  EXPECT_EQ(read("mine/index.html"), "<p>Mine");
  EXPECT_TRUE(mentions(expect_status(2, "attest dashboard mine --out site"), {"mine holds no report"}));
}

}  // namespace
}  // namespace attest
