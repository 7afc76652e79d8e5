#pragma once

#include "report/report.h"

namespace attest {

/// Such as "cuda sm90, torch 2.11.0".
std::string describe_lane(const Lane& lane);

/// One result in full, ending with the command that reruns it.
std::string describe_result(const Report& report, const Result& result);

/// Counts per lane, then what needs attention. Failures come last.
std::string summarize(const Report& report);

}  // namespace attest
