#pragma once

#include "cli/flags.h"

namespace attest {

/// --reuse-passes and --oracle
struct ShortcutFlags {
  std::string reuse_passes;
  std::string oracle = "auto";

  std::vector<Option> options();
  std::optional<KnownPasses> read_passes() const;
  /// Null if the CPU oracle is to judge alone. Throws if a GPU oracle was asked for and there is none.
  std::unique_ptr<GpuOracle> start_gpu_oracle(const std::vector<PlannedCase>& plan, const LaneOptions& lanes) const;
};

/// Lines on what was judged by other means than the CPU oracle.
std::string describe_shortcuts(const Report& report, const std::optional<KnownPasses>& known_passes);

}  // namespace attest
