#pragma once

#include "run/lane_spec.h"
#include "run/process.h"

// The environment variables of a lane's workers.
namespace attest {

/// The variables known to affect kernels. Only these, and those that rules and profiles name, reach a report: the
/// rest of an environment may hold secrets.
Strings recorded_variables();

/// Those of them that are set here.
TextMap current_values(const Strings& variables);

/// The spec's variables are as its lane has them, whatever they are here.
Environment worker_environment(const LaneSpec& spec);

/// Why the worker's flags are not as the lane's profile asks, or nothing.
std::string unmet_numerics(const Lane& lane, const Facts& reported);

}  // namespace attest
