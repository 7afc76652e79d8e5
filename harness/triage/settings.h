#pragma once

#include <functional>

#include "lanes/lane_spec.h"
#include "model/result.h"

namespace attest {

/// Runs a failure in a fresh worker of a lane. `not_run` if that does not start.
using RunOn = std::function<Outcome(const LaneSpec&)>;

/// The settings without which a failure that is like `seen` passes: of the lane's recorded variables and its
/// profile, or else of the flags that the kernel's own code has set. `hello` is of the lane's worker. `suspects`, which
/// have mattered for other failures, are tried first.
TextMap decisive_settings(const LaneSpec& spec, const Hello& hello, Outcome seen, const RunOn& run_on,
                          const std::vector<TextMap>& suspects);

}  // namespace attest
