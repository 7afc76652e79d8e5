#pragma once

#include "results/report.h"

namespace attest {

/// Such as "cuda sm90, torch 2.11.0".
std::string describe_lane(const Lane& lane);

/// One result in full.
std::string describe_outcome(const Result& result);
/// That, and the command that reruns it.
std::string describe_result(const Report& report, const Result& result);

}  // namespace attest
