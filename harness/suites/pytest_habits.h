#pragma once

#include "suites/ingest.h"

// What pytest's JUnit files leave to be read between the lines.
namespace attest {

/// A traceback without the source lines that it quotes, in which a rule's signature would be found whatever failed.
std::string without_source(const std::string& text);

/// pytest-rerunfailures lists a failed attempt as a pass, just before the next attempt.
void mark_retried_attempts(std::vector<TestRecord>& tests);

/// Makes an error in a test's teardown a test of its own, so that a known failure of the test cannot hide it.
void separate_teardowns(std::vector<TestRecord>& tests);

}  // namespace attest
