#pragma once

#include "cli/flags.h"
#include "triage/triage.h"

// The last steps of the commands that end with a report.
namespace attest {

/// Triages the report, and returns what to tell the user of that.
std::string run_triage(Report& report, const std::function<LaneSpec(const Lane&)>& spec_of,
                       const TriageOptions& options);

/// Prints the report or its summary, writes it to `out`, and returns the exit status. `what` says what was done.
int conclude(const Report& report, const Path& out, bool json, const std::string& what,
             const std::string& remarks = "");

}  // namespace attest
