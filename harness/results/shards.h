#pragma once

#include <span>

#include "results/report.h"

// Which shards make up a run. These look at a report's `run` and `lanes`, and need no results.
namespace attest {

/// Why the lane's results in `report` are not of the run that `model` is of, or nothing.
std::string why_foreign(const Report& report, const Report& model, const std::string& lane);

struct ShardChoice {
  /// For each lane, in the order of first mention, the reports to take its results from.
  std::vector<std::pair<std::string, std::vector<size_t>>> lanes;
  std::vector<ShardProblem> problems;
};

/// A lane's run is the one that most of its shards agree on. Of a repeated shard, the earliest counts.
ShardChoice choose_shards(std::span<const Report> reports);

}  // namespace attest
