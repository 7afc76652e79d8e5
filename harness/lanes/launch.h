#pragma once

#include "lanes/lane_spec.h"

namespace attest {

struct Launch {
  bool uses_python = false;
};

/// Fills in the command, environment and hint of a spec whose lane is named. Throws InputError.
Launch plan_launch(LaneSpec& spec, const LaneOptions& options, const Backends& backends);

}  // namespace attest
