#pragma once

#include "model/lane.h"
#include "run/backends.h"

namespace attest {

/// The command-line flags that choose lanes.
struct LaneOptions {
  Strings backends;  ///< Each is [NAME=]BACKEND. Empty means the default backends.
  std::string python = "python3";
  std::string device = "cpu";
  Strings precision;  ///< Classes for every lane; an entry may list several, with commas.
};

/// How to start a lane's workers.
struct LaneSpec {
  Lane lane;
  Strings command;
  TextMap environment;  ///< Added to attest's own.
  std::string hint;
};

std::vector<Lane> lanes_of(const std::vector<LaneSpec>& specs);

/// `variables` are recorded in each lane, beside those known to affect kernels. Throws InputError.
std::vector<LaneSpec> resolve_lanes(const LaneOptions& options, const Backends& backends,
                                    const Strings& variables = {});

}  // namespace attest
