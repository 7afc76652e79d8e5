#pragma once

#include "results/report.h"

namespace attest {

/// What a reader must know to weigh a lane's verdict, a line each: its domain, what was not tested, its fallbacks.
Strings lane_notes(const Report& report, const Lane& lane);

}  // namespace attest
