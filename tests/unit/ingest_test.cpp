#include "suites/ingest.h"

#include "results/status.h"
#include "results/verdicts.h"
#include "support/checks.h"
#include "system/scratch.h"

namespace attest {
namespace {

using enum Outcome;

Report ingested(const std::string& content, const Expectations& expectations = {}) {
  const ScratchFolder folder;
  write_file_atomically(folder.path() / "t.xml", content);
  Report report = ingest({folder.path()}, {"tests"}, {});
  judge_report(report, expectations);
  return report;
}

std::string suite(const std::string& tests) { return "<testsuite name='s'>" + tests + "</testsuite>"; }

using Outcomes = std::map<std::string, Outcome>;

Outcomes outcomes_in(const std::string& content) {
  Outcomes all;
  for (const Result& result : ingested(content).results) all[result.case_id] = result.outcome;
  return all;
}

// `total` is pytest's count of tests and subtests.
std::string pytest_suite(int total, const std::string& tests) {
  return "<testsuite name='pytest' tests='" + std::to_string(total) + "'>" + tests + "</testsuite>";
}

std::string pytest_case(const std::string& name, const std::string& endings = "") {
  return "<testcase classname='m' name='" + name + "'>" + endings + "</testcase>";
}

std::string bazel_suite(int code, const std::string& log) {
  return "<testsuite name='t' tests='1' errors='1'><testcase name='t' status='run'><error message='exited with error "
         "code " +
         std::to_string(code) + "'/></testcase><system-out>" + log + "</system-out></testsuite>";
}

// Written after the file that Bazel makes for a test that writes none.
TEST(Ingest, ReadsBazelsOwnFile) {
  const Report report = ingested(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="ops/sdpa_test" tests="1" failures="0" errors="1">
<testcase name="ops/sdpa_test" status="run" duration="2" time="2"><error message="exited with error code 139"></error></testcase>
<system-out>Generated test.log: <![CDATA[<a> ]] </b>]]></system-out></testsuite></testsuites>)");
  EXPECT_EQ(report.results.at(0).case_id, "ops/sdpa_test");
  EXPECT_EQ(report.results.at(0).outcome, crash);
}

TEST(Ingest, ARetryDoesNotEraseAFailure) {
  for (const char* tests : {"<testcase name='t'><failure message='first'/></testcase><testcase name='t'/>",
                            "<testcase name='t'><flakyFailure message='first'/></testcase>"}) {
    const Report report = ingested(suite(tests));
    ASSERT_EQ(report.results.size(), 1);
    EXPECT_EQ(report.results[0].message, "first");
    EXPECT_EQ(report.results[0].attempts.at(1).outcome, pass);
  }
}

TEST(Ingest, AnAttemptThatPytestRetriedIsAFailure) {
  const std::string twice = "<testcase name='t'/><testcase name='t'/></testsuite>";
  EXPECT_EQ(ingested("<testsuite tests='1'>" + twice).results.at(0).outcome, mismatch);
  EXPECT_EQ(ingested("<testsuite tests='2'>" + twice).results.at(0).outcome, pass);
}

TEST(Ingest, AKnownFailureHidesNoOtherAttempt) {
  Report report =
      ingested(suite("<testcase name='t'><failure/></testcase><testcase name='t'><error message=\"worker 'gw0' crashed "
                     "while running\"/></testcase>"));
  judge_report(report, {.rules = {{.id = "known", .expect = {mismatch}}}});
  EXPECT_EQ(report.results.at(0).verdict, Verdict::new_failure);
  judge_report(report, {.rules = {{.id = "known", .expect = {mismatch}}, {.id = "too", .expect = {crash}}}});
  EXPECT_EQ(report.results.at(0).verdict, Verdict::known);
}

TEST(Ingest, NothingComparedOrAMissingGpuIsInfrastructure) {
  for (const std::string& file : {suite(""),
                                  suite("<testcase name='a'/><testcase name='t'><failure message='a.cc:3&#x0A;No CUDA "
                                        "GPUs are available'/></testcase>"),
                                  suite("<testcase name='t'><skipped/></testcase>"),
                                  std::string("<testsuite errors='1'><testcase name='t'/></testsuite>"),
                                  suite("<testcase name='a'/><testcase name='t'><failure message='RuntimeError: No HIP "
                                        "GPUs are available'/></testcase>")})
    EXPECT_EQ(exit_status(ingested(file)), exit_infrastructure) << file;
}

TEST(Ingest, AnEmptyNameIsATestButAMissingOneIsAnAbortedRun) {
  const std::string file = suite("<testcase classname='' name=''/><testcase name='t'/>");
  EXPECT_EQ(outcomes_in(file), (Outcomes{{"s::(unnamed)", pass}, {"s::t", pass}}));
  EXPECT_EQ(exit_status(ingested(file)), exit_ok);
  EXPECT_EQ(exit_status(ingested(suite("<testcase name='t'/><testcase time='0'/>"))), exit_infrastructure);
}

TEST(Ingest, NamesakesInDifferentSuitesAreDifferentTests) {
  EXPECT_EQ(outcomes_in("<testsuites><testsuite name='f32'><testcase classname='c' name='t'/><testcase classname='c' "
                        "name='u'/></testsuite><testsuite name='f16'><testcase classname='c' name='t'><failure/>"
                        "</testcase></testsuite></testsuites>"),
            (Outcomes{{"f32::c::t", pass}, {"f16::c::t", mismatch}, {"c::u", pass}}));
}

TEST(Ingest, ASuitesLogServesOnlyItsOnlyTest) {
  const Expectations rules{.rules = {{.id = "known", .expect = {error}, .signatures = {"off by"}}}};
  EXPECT_EQ(exit_status(ingested(bazel_suite(1, "head 2 is off by 1"), rules)), exit_ok);
  EXPECT_EQ(exit_status(ingested(bazel_suite(1, "no such file"), rules)), exit_failure);
  EXPECT_EQ(
      exit_status(ingested(suite("<testcase name='t'><error/><system-err>off by 1</system-err></testcase>"), rules)),
      exit_ok);
  const std::string shared =
      "<testcase name='t'><error/></testcase><testcase name='u'/><system-out>off by 0</system-out>";
  EXPECT_EQ(exit_status(ingested(suite(shared), rules)), exit_failure);
}

TEST(Ingest, AKnownFailureInOneSuiteHidesNoneInAnother) {
  const Expectations rules{.rules = {{.id = "known", .expect = {mismatch}}}};
  const auto status_beside = [&](const std::string& other) {
    return exit_status(
        ingested("<testsuites>" + suite("<testcase name='t'><failure/></testcase>") + other + "</testsuites>", rules));
  };
  EXPECT_EQ(status_beside(""), exit_ok);
  EXPECT_EQ(status_beside("<testsuite name='b' errors='1'/>"), exit_infrastructure);
  EXPECT_EQ(status_beside("<testsuite name='b'><error message='cannot import'/></testsuite>"), exit_failure);
}

TEST(Ingest, BazelsExitCodeTellsATimeoutFromASignal) {
  for (const auto& [code, outcome] : std::map<int, Outcome>{{1, error}, {134, crash}, {142, timeout}, {255, error}})
    EXPECT_EQ(outcomes_in(bazel_suite(code, "")).at("t"), outcome) << code;
  EXPECT_EQ(outcomes_in(bazel_suite(143, "-- Test timed out at 2026-01-01 00:00:00 UTC --")).at("t"), timeout);
}

TEST(Ingest, CTestsWordsGiveTheOutcome) {
  const auto outcome_of = [](const std::string& status, const std::string& tag, const std::string& message) {
    return outcomes_in("<testsuite name='(empty)'><testcase name='t' classname='t' status='" + status + "'><" + tag +
                       " message='" + message + "'/></testcase></testsuite>")
        .at("t");
  };
  for (const char* message : {"Subprocess terminated", "INTERRUPT", "SIGTRAP", "SIGUSR1", "Signal 40"})
    EXPECT_EQ(outcome_of("fail", "failure", message), crash) << message;
  EXPECT_EQ(outcome_of("fail", "failure", "Failed"), mismatch);
  EXPECT_EQ(outcome_of("fail", "failure", "BAD_COMMAND"), not_run);
  EXPECT_EQ(outcome_of("fail", "failure", ""), error);  // Any ending, before CTest 3.27.
  for (const char* message : {"Failed to change working directory", "Missing Configuration", "Insufficient resources"})
    EXPECT_EQ(outcome_of("notrun", "skipped", message), not_run) << message;
  for (const char* message : {"SKIP_RETURN_CODE=77", "SKIP_REGULAR_EXPRESSION_MATCHED"})
    EXPECT_EQ(outcome_of("notrun", "skipped", message), skipped) << message;
}

TEST(Ingest, PytestTimeoutGivesATimeout) {
  const auto outcome_of = [](const std::string& ending) {
    return outcomes_in(pytest_suite(1, pytest_case("t", ending))).at("m::t");
  };
  EXPECT_EQ(outcome_of("<failure message='Failed: Timeout (&gt;2.0s) from pytest-timeout.'/>"), timeout);
  EXPECT_EQ(outcome_of("<failure message='Failed: Timeout &gt;2.0s'/>"), timeout);
  EXPECT_EQ(outcome_of("<error message='failed on setup with \"Failed: Timeout &gt;2.0s\"'/>"), timeout);
  EXPECT_EQ(outcome_of("<failure message='Failed: Timeout was ignored'/>"), mismatch);
}

TEST(Ingest, ARetryIsFoundAmongOtherTestsWhateverTheTotal) {
  const std::string tests = pytest_case("a") + pytest_case("b") + pytest_case("a");
  for (const int total : {2, 3, 9})
    EXPECT_EQ(outcomes_in(pytest_suite(total, tests)), (Outcomes{{"m::a", mismatch}, {"m::b", pass}})) << total;
  EXPECT_EQ(outcomes_in(pytest_suite(4, tests + pytest_case("b"))), (Outcomes{{"m::a", pass}, {"m::b", pass}}));
  const std::string with_skipped_subtest = pytest_case("a", "<skipped/>");
  EXPECT_EQ(outcomes_in(pytest_suite(5, with_skipped_subtest + with_skipped_subtest)).at("m::a"), mismatch);
}

TEST(Ingest, ATeardownListedApartAddsNoPass) {
  const std::string teardown = "<error message='failed on teardown with x'/>";
  const Report report = ingested(pytest_suite(
      3, pytest_case("a", "<failure/>") + pytest_case("b", "<error/>" + teardown) + pytest_case("a", teardown)));
  EXPECT_EQ(report.results.size(), 4);
  EXPECT_TRUE(report.find("m::a", "tests")->attempts.empty());
  EXPECT_NE(report.find("m::b (teardown)", "tests"), nullptr);
}

TEST(Ingest, ABrokenFileIsRefusedWithItsLine) {
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "<testsuite a='/>'>";
  const std::pair<std::string, std::string> files[] = {
      {"<testsuite>\n<testcase name='t'>\n<skipped>cut", "t.xml:3:13: the file ends inside <skipped>"},
      {"<testsuite>\n<testcase name='t", "ends inside <testsuite>"},
      {"<testsuite>\n<testcase></testsuite>", "t.xml:2:13: expected </testcase>"},
      {"<testsuite>\n<testcase name=t/></testsuite>", "t.xml:2:16: invalid XML"},
      {"<html/>", "found <html>"},
      {"<testsuites>\n<suite><test result='failure'/></suite></testsuites>", "t.xml:2:1: expected JUnit's"},
      {"<testsuites tests='1' name='AllTests'><testsuite><testcase name='t'/></testsuite></testsuites>",
       "--gtest_list_tests"},
      {"<testsuite>\n<testcase name='t' status=\"broken\"/></testsuite>",
       "t.xml:2:1: the test 't' has the status 'broken'"},
      {"1..1\nok 1 - t", "t.xml:1:1: expected JUnit XML"},
      {"", "is empty"},
      {"{\"testsuites\": [{\"testsuite\": [{}]}]}", "missing 'status'"},
      {deep, "nested deeper"}};
  for (const auto& [content, message] : files)
    EXPECT_TRUE(mentions(input_error_of([&] { ingested(content); }), {message}));
}

}  // namespace
}  // namespace attest
