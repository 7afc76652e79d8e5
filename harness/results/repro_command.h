#pragma once

#include "results/report.h"

namespace attest {

/// The shell command that runs one result again, with what triage found it to need. Empty for another runner's test.
std::string repro_command(const Report& report, const Result& result);

}  // namespace attest
