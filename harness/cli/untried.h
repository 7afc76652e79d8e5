#pragma once

#include "audit/evidence.h"

namespace attest {

/// The cases that the reports' lanes have no verdict on, although they could.
Untried untried_cases(const std::vector<Report>& reports, bool is_waived);

}  // namespace attest
