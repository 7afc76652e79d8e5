#pragma once

#include "worker/worker.h"

namespace attest {

/// A device on which a lane runs, and its first worker there.
struct Placement {
  std::unique_ptr<LaneSpec> spec;
  std::unique_ptr<Worker> worker;
  std::optional<int> gpu;  ///< If the machine has several.
};

/// Starts the lane, and gives it its facts. Unless --device names one GPU, it is then started on each other GPU of the
/// first one's kind, up to `limit` in all. Throws Interrupted.
std::vector<Placement> place_on_gpus(LaneSpec& spec, const WorkerOptions& options, size_t limit);

}  // namespace attest
