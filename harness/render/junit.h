#pragma once

#include "results/report.h"

namespace attest {

/// One test suite per lane. It is red exactly when the run's exit status is not 0.
std::string to_junit(const Report& report);

}  // namespace attest
