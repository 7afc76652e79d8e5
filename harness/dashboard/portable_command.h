#pragma once

#include "results/report.h"

// Commands for the top of another checkout, on a machine that has attest installed.
namespace attest {

/// As repro_command().
std::string portable_command(const RunInfo& run, const Lane& lane, const Result& result);

/// What comes before and after the last of the arguments, which the lane's flags follow.
Strings portable_command_around(const RunInfo& run, const Lane& lane, const Strings& arguments);

}  // namespace attest
