#pragma once

#include "results/report.h"

namespace attest {

/// For each lane whose errors read like checks of its arguments, and follow from the case: a paragraph that gives the
/// --supports condition which leaves them out, and keeps every case that the kernel accepted.
std::string suggest_supports(const Report& report);

}  // namespace attest
