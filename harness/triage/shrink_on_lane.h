#pragma once

#include "triage/session.h"

namespace attest {

struct Shrunk {
  Lane lane;
  Result original;
  std::optional<Result> smallest;  ///< Empty if the case does not fail.
  Strings boundary;
  size_t probes = 0;
  std::string unfinished;  ///< If not empty, why a smaller case may fail too.
};

/// Shrinks a case with a lane's kernel. Throws LaneUnavailable or Interrupted if it cannot even run the case.
Shrunk shrink_on_lane(const Case& c, const LaneSpec& spec, const WorkerOptions& options);

}  // namespace attest
