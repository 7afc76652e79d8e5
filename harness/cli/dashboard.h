#pragma once

#include "cli/flags.h"

namespace attest {

/// Writes the dashboard of a stored report into its folder, and says where it is, or else why there is none.
void show_run_in_dashboard(const Report& report, const RuleFlags& rules, std::FILE* stream);

}  // namespace attest
