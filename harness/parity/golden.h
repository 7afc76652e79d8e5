#pragma once

#include "results/report.h"

namespace attest {

constexpr int golden_version = 1;

/// The blessed digests of the lane of one name and arch.
struct GoldenLane {
  Lane lane;                               ///< Only what can explain a drift: its facts and variables.
  std::map<std::string, TextMap> digests;  ///< By case id, then by output.
};

struct Golden {
  Path path;
  std::vector<GoldenLane> lanes;
  bool changed = false;

  /// Null if there are none.
  const TextMap* digests_of(const Lane& lane, const std::string& case_id) const;
  /// The lane's entry, which is made if it is missing, with the lane's present facts.
  GoldenLane& update(const Lane& lane);
  /// How the lane differs from the one that was blessed, or nothing.
  std::string describe_changes(const Lane& lane) const;
};

/// Throws InputError.
Golden read_golden(const Path& path);
/// With one case per line, so that a re-bless makes a readable diff.
void write_golden(const Golden& golden);

}  // namespace attest
