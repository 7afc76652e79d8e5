#pragma once

#include "expect/rule.h"
#include "results/report.h"

namespace attest {

/// Sets all that follows from a report's outcomes and the rules: verdicts, unmet requirements and groups.
void judge_report(Report& report, const Expectations& expectations);

}  // namespace attest
