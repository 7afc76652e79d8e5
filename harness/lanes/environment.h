#pragma once

#include "lanes/lane_spec.h"

// The environment variables of a lane's workers.
namespace attest {

/// Changes to attest's own variables. One without a value is removed.
using Environment = std::map<std::string, std::optional<std::string>>;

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
