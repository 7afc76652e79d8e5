#pragma once

#include "suites/ingest.h"

// What pytest's JUnit files leave to be read between the lines.
namespace attest {

/// A traceback without the source lines that it quotes, in which a rule's signature would be found whatever failed.
std::string without_source(const std::string& text);

/// A <testcase>: a record for each ending that it lists, or for its pass. Never empty.
using ListedTest = std::vector<TestRecord>;

/// What a <testsuite> says of itself.
struct SuiteTotals {
  bool by_pytest = false;
  std::optional<double> tests;  ///< pytest counts subtests here, and no retried attempts.
  double not_passed = 0;
};

/// The records of a suite. A retried attempt becomes a failure. An error in a teardown, and each further way in which
/// subtests failed, becomes a test of its own, so that a known failure of the test cannot hide it.
std::vector<TestRecord> records_of(std::vector<ListedTest> listed, const SuiteTotals& totals);

}  // namespace attest
