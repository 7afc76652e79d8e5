#pragma once

#include "model/result.h"

// How the runners word the end of a test in JUnit XML.
namespace attest {

/// The outcome of a <failure> or an <error> with that message. `log` is what the test printed.
Outcome outcome_of_failure(bool is_error, std::string_view message, std::string_view log);

/// The outcome of a CTest test with that status and the message of its <failure> or <skipped>.
Outcome outcome_under_ctest(std::string_view status, std::string_view message);

}  // namespace attest
