#pragma once

#include "hunt/hunt.h"
#include "results/report.h"

namespace attest {

/// Such as "q_len % 37 == 5 (80 of 80 further such cases fail)".
std::string describe_condition(const Catch& caught);

/// Gives the catch a folder under `out`, with its report, a draft for a bug tracker, and a script if one can state the
/// case. `report` has the catch's one result. Returns the folder.
Path write_catch(const Path& out, const Report& report, const Catch& caught, const LaneSpec& spec);

}  // namespace attest
