#pragma once

#include "results/report.h"

// Other test runners' results as a report.
namespace attest {

/// One run of a test, as its file states it.
struct TestRecord {
  std::string suite;
  std::string name;
  Outcome outcome = Outcome::pass;
  std::string message;
  std::string output;
  double seconds = 0;
  std::string group;       ///< The names of the <testsuite> elements around it.
  std::string place;       ///< Of a skip, as "file:line".
  std::string skipped_by;  ///< "xfail", "GTEST_SKIP", or "module" for a whole one. Empty for any other skip.
};

/// What GoogleTest's nameless record of a failure outside any test is called.
inline constexpr const char* suite_setup_name = "(the suite's set-up)";

struct TestFile {
  std::vector<TestRecord> tests;
  bool hides_failures = false;  ///< Totals count failures where no test has one.
  bool aborted = false;         ///< The runner stopped in the middle of a test.
};

/// Whether its runner would fail the run over it.
inline bool fails_its_run(const TestRecord& test) {
  return is_failure(test.outcome) || test.outcome == Outcome::not_run;
}

/// Takes a skip's place out of its message or its text, where GoogleTest and pytest put it.
void find_place_of_skip(TestRecord& skip);

/// These two throw InputError. JUnit's dialects include GoogleTest's XML.
TestFile read_junit(const Location& file);
TestFile read_googletest_json(const Location& file);

/// The files, and those of either kind under the folders, as one lane. A test that is listed again becomes a further
/// attempt. The report is not yet judged. Throws InputError.
Report ingest(const Strings& paths, const Lane& lane, RunInfo run);

}  // namespace attest
