#pragma once

#include "report/report.h"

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
};

struct TestFile {
  std::vector<TestRecord> tests;
  bool claims_failures = false;  ///< Its totals count some.
  bool aborted = false;          ///< The runner stopped in the middle of a test.
};

/// These two throw InputError. JUnit's dialects include GoogleTest's XML.
TestFile read_junit(const Location& file);
TestFile read_googletest_json(const Location& file);

/// The files, and those of either kind under the folders, as one lane. A test that is listed again becomes a further
/// attempt. The report is not yet judged. Throws InputError.
Report ingest(const Strings& paths, const Lane& lane, RunInfo run);

}  // namespace attest
