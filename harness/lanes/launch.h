#pragma once

#include "lanes/lane_spec.h"

namespace attest {

struct Launch {
  bool uses_python = false;
};

/// pip puts attest into the user's environment, which need not be activated. One without the library is a tool's own.
std::string default_python(const Installation& at, const std::string& library);

/// Fills in the command, environment and hint of a spec whose lane is named. Throws InputError.
Launch plan_launch(LaneSpec& spec, const LaneOptions& options, const Backends& backends);

}  // namespace attest
