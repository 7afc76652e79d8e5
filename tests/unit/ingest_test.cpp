#include "suites/ingest.h"

#include "report/judgement.h"
#include "report/status.h"
#include "support/checks.h"
#include "system/scratch.h"

namespace attest {
namespace {

using enum Outcome;

Report ingested(const std::string& content) {
  const ScratchFolder folder;
  write_file_atomically(folder.path() / "t.xml", content);
  Report report = ingest({folder.path()}, {"tests"}, {});
  judge_report(report, {});
  return report;
}

std::string suite(const std::string& tests) { return "<testsuite name='s'>" + tests + "</testsuite>"; }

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

TEST(Ingest, ABrokenFileIsRefusedWithItsLine) {
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "<testsuite a='/>'>";
  const std::pair<std::string, std::string> files[] = {
      {"<testsuite>\n<testcase name='t'>\n<skipped>cut", "t.xml:3:12: the file ends inside <skipped>"},
      {"<testsuite>\n<testcase name='t", "ends inside <testsuite>"},
      {"<testsuite>\n<testcase></testsuite>", "t.xml:2:11: expected </testcase>"},
      {"<testsuite>\n<testcase name=t/></testsuite>", "t.xml:2: invalid XML"},
      {"<html/>", "found <html>"},
      {"", "is empty"},
      {"{\"testsuites\": [{\"testsuite\": [{}]}]}", "missing 'status'"},
      {deep, "nested deeper"}};
  for (const auto& [content, message] : files)
    EXPECT_TRUE(mentions(input_error_of([&] { ingested(content); }), {message}));
}

}  // namespace
}  // namespace attest
