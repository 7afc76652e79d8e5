#include "support/sandbox.h"

namespace attest {
namespace {

class OtherRunners : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    std::filesystem::copy(source_path("tests/suites/polluted"), folder / "suite");
    std::filesystem::copy(build_path("tests/polluted_suite"), folder);
  }

  std::map<std::string, Outcome> by_name(const std::string& out) const {
    std::map<std::string, Outcome> all;
    for (const Result& result : report(out).results) all[result.case_id] = result.outcome;
    return all;
  }

  std::string rerun(const std::string& output) const { return expect_status(1, line_after(output, "rerun: ")); }
};

TEST_F(OtherRunners, BisectFindsBothPollutersOfAPytestTest) {
  const std::string output = expect_status(0, "attest bisect --victim test_holds -- python3 -m pytest -x -q suite");
  EXPECT_TRUE(mentions(output, {"after 2 earlier cases\n  polluter: suite/test_a_arch.py::test_mocked_arch\n"
                                "  polluter: suite/test_b_binding.py::test_binding[engine 7]\n  rerun:"}));
  EXPECT_TRUE(mentions(rerun(output), {"1 failed, 2 passed"}));
}

TEST_F(OtherRunners, BisectFindsAFileWhoseImportPollutes) {
  const std::string output =
      expect_status(0, "attest bisect --victim suite.test_b_binding.TestParity::test_is_lenient -- pytest suite");
  EXPECT_TRUE(mentions(output, {"polluter: the import of suite/test_c_strict.py", "test_binding[engine 7]"}));
  EXPECT_TRUE(mentions(rerun(output), {"1 failed, 1 passed, 1 deselected"}));
}

TEST_F(OtherRunners, BisectFindsBothPollutersOfAGoogleTest) {
  const std::string output =
      expect_status(0, "attest bisect --victim One/Parity.Holds/0 -- ./polluted_suite --gtest_brief=1");
  EXPECT_TRUE(mentions(output, {"polluter: Arch.IsMocked\n  polluter: Many/Binding.IsChosen/17\n  rerun:"}));
  EXPECT_TRUE(mentions(rerun(output), {"3 tests from 3 test suites ran"}));
  EXPECT_TRUE(mentions(expect_status(0, "CRASH=1 attest bisect --victim Survives/0 --json -- ./polluted_suite"),
                       {"\"polluters\": [\n  \"Many/Binding.IsChosen/17\"\n ]"}));
}

TEST_F(OtherRunners, BisectKeepsAShuffledOrder) {
  const std::string shuffled = "./polluted_suite --gtest_shuffle --gtest_random_seed=$seed";
  const std::string output =
      expect_status(0, "for seed in $(seq 99); do " + shuffled +
                           " | grep -q 'FAILED.*Holds' && break; done; attest bisect --victim Holds/0 -- " + shuffled);
  EXPECT_TRUE(mentions(output, {"after 2 earlier cases", "Arch.IsMocked", "IsChosen/17"}));
  rerun(output);
}

TEST_F(OtherRunners, BisectSaysWhenThereIsNoPolluter) {
  EXPECT_TRUE(mentions(expect_status(1, "attest bisect --victim Survives/0 -- ./polluted_suite"), {"did not fail"}));
  EXPECT_TRUE(
      mentions(expect_status(2, "attest bisect --victim Arch.IsMoked -- ./polluted_suite"), {"'Arch.IsMocked'"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest bisect --victim Arch.IsSkipped -- ./polluted_suite"), {"never ran"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest bisect --victim A.B -- ./nope"), {"not found"}));
}

TEST_F(OtherRunners, GoogleTestsXmlAndJsonGiveOneReport) {
  expect_status(1, "./polluted_suite --gtest_output=xml:g.xml >log; attest ingest g.xml --out xml");
  expect_status(1, "./polluted_suite --gtest_output=json:g.json >log; attest ingest g.json --out json");
  const auto tests = by_name("xml");
  EXPECT_EQ(tests, by_name("json"));
  EXPECT_EQ(tests.size(), 85);
  EXPECT_EQ(tests.at("One/Parity::Holds/0"), Outcome::mismatch);
  EXPECT_EQ(tests.at("Arch::IsSkipped"), Outcome::skipped);
  EXPECT_EQ(tests.at("Arch::DISABLED_IsDisabled"), Outcome::skipped);
  EXPECT_TRUE(mentions(report("xml").find("One/Parity::Holds/0", "tests")->message, {"<drift> & more"}));
  expect_status(0, "python3 $SOURCE/tests/check_reports.py xml");
}

TEST_F(OtherRunners, CTestsEndingsKeepTheirKinds) {
  write("ctest/CTestTestfile.cmake",
        "add_test(good true)\nadd_test(bad false)\nadd_test(slow sleep 9)\nadd_test(gone ./nope)\nadd_test(off true)\n"
        "add_test(segv sh -c \"kill -SEGV $$\")\nset_tests_properties(slow PROPERTIES TIMEOUT 0.2)\n"
        "add_test(term sh -c \"kill -TERM $$\")\nadd_test(trap sh -c \"kill -TRAP $$\")\nadd_test(astray true)\n"
        "set_tests_properties(astray PROPERTIES WORKING_DIRECTORY /dev/null/none)\n"
        "set_tests_properties(off PROPERTIES DISABLED ON)\n");
  expect_status(1, "ctest --test-dir ctest --output-junit ../c.xml >log; attest ingest c.xml");
  using enum Outcome;
  EXPECT_EQ(by_name("attest-out"), (std::map<std::string, Outcome>{{"good", pass},
                                                                   {"bad", mismatch},
                                                                   {"slow", timeout},
                                                                   {"gone", not_run},
                                                                   {"off", skipped},
                                                                   {"segv", crash},
                                                                   {"term", crash},
                                                                   {"trap", crash},
                                                                   {"astray", not_run}}));
}

TEST_F(OtherRunners, AListingOfGoogleTestsIsNoRun) {
  for (const std::string format : {"xml", "json"}) {
    const std::string list = "./polluted_suite --gtest_list_tests --gtest_output=" + format + ":listing >log; ";
    EXPECT_TRUE(mentions(expect_status(2, list + "attest ingest listing"), {"listing"}));
  }
}

TEST_F(OtherRunners, ASubtestHidesNoOther) {
  write("test_x.py", R"(def test_skips(subtests):
    import pytest
    for dtype in ("f32", "bf16"):
        with subtests.test(dtype=dtype):
            if dtype == "bf16": pytest.skip("no bf16")
def test_fails(subtests):
    for row in range(3):
        with subtests.test(row=row): raise AssertionError(f"row {row} drifts")
    with subtests.test(): raise ValueError("wrong shape")
)");
  using enum Outcome;
  expect_status(0, "pytest test_x.py -k skips --junitxml p.xml >log; attest ingest p.xml --out skips");
  EXPECT_EQ(by_name("skips"),
            (std::map<std::string, Outcome>{{"test_x::test_skips", pass}, {"test_x::test_skips (subtest)", skipped}}));
  expect_status(1, "pytest test_x.py -k fails --junitxml p.xml >log; attest ingest p.xml --out fails");
  EXPECT_EQ(by_name("fails"), (std::map<std::string, Outcome>{{"test_x::test_fails", mismatch},
                                                              {"test_x::test_fails (failure 2)", mismatch}}));
}

TEST_F(OtherRunners, AnAbortedPytestRunIsNotGreen) {
  write("test_x.py", "import pytest\ndef test_1(): pass\ndef test_2(): pytest.exit('lost')\ndef test_3(): assert 0\n");
  EXPECT_TRUE(mentions(expect_status(3, "pytest test_x.py --junitxml p.xml >log; attest ingest p.xml"),
                       {"1 passed", "was aborted"}));
}

TEST_F(OtherRunners, ASignatureExcusesNeitherQuotedSourceNorATeardown) {
  write("test_x.py", R"(import os, pytest
@pytest.fixture
def device():
    yield
    assert os.environ["MODE"] != "teardown"
def kernel():
    return 1 // (os.environ["MODE"] != "raises")
def test_k(device):
    assert kernel() < 1e-3, "drift"
)");
  write("expectations/k.yaml",
        "version: 1\nrules:\n- {id: k, when: test == \"test_k\", expect: mismatch, signature: drift, issue: "
        "example/kernels#1}\n");
  for (const std::string style : {"auto", "short", "native"}) {
    const std::string check = " pytest test_x.py --junitxml p.xml --tb " + style + " >log; attest ingest p.xml";
    expect_status(0, "MODE=drifts" + check);
    expect_status(1, "MODE=raises" + check);
    EXPECT_TRUE(mentions(expect_status(1, "MODE=teardown" + check), {"test_x::test_k (teardown)"}));
  }
}

TEST_F(OtherRunners, BisectSeesThroughAWrapperAndNamesWhatIsNoPolluter) {
  write("test_x.py", R"(import os
seen = []
def test_a(): seen.append(1)
def test_needs(): assert seen
def test_writes(): open("cache", "w")
def test_disk(): assert not os.path.exists("cache")
)");
  EXPECT_TRUE(
      mentions(expect_status(1, "attest bisect --victim test_disk -- pytest test_x.py"), {"outside the process"}));
  EXPECT_TRUE(
      mentions(expect_status(1, "attest bisect --victim test_needs -- pytest test_x.py"), {"needs an earlier test"}));
  EXPECT_TRUE(mentions(rerun(expect_status(0, "attest bisect --victim test_holds -- sh -c 'pytest suite'")),
                       {"1 failed, 2 passed"}));
  EXPECT_TRUE(
      mentions(expect_status(2, "attest bisect --victim Holds/0 -- ./polluted_suite --gtest_shuffle"), {"seed"}));
}

TEST_F(OtherRunners, RulesAuditAndDiffServePytestResults) {
  const std::string ingest = "attest ingest p.xml --platform rocm --arch gfx950 --out ";
  expect_status(1, "pytest suite --junitxml p.xml >log; " + ingest + "red");
  expect_status(0, "attest expect add red --issue example/kernels#1");
  EXPECT_TRUE(mentions(read("expectations/gfx950.yaml"), {"suite == \"suite.test_b_binding.TestParity\""}));
  expect_status(0, ingest + "known");
  EXPECT_TRUE(
      mentions(expect_status(0, "attest explain suite.test_b_binding.TestParity::test_holds --as known"), {"MATCHES"}));
  EXPECT_TRUE(mentions(expect_status(0, "attest audit known"), {"1 test that the suite skips with \"needs a GPU\""}));
  EXPECT_FALSE(contains(expect_status(0, "attest audit"), "matches_nothing"));
  expect_status(1, "pytest suite -k 'not binding or Parity' --junitxml p.xml >log; " + ingest + "fixed");
  EXPECT_TRUE(mentions(expect_status(1, "attest audit fixed"), {"stale"}));
  EXPECT_TRUE(mentions(expect_status(1, "attest diff known fixed"), {"20 lost, 2 fixed"}));
  EXPECT_TRUE(mentions(expect_status(0, "attest diff red red --markdown"), {"### Already failing on trunk (2)"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest triage red"), {"attest bisect"}));
}

}  // namespace
}  // namespace attest
