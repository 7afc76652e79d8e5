#pragma once

#include <unordered_map>

#include "dashboard/model.h"

namespace attest {

/// Makes the scopes of many lanes, which mostly share their cases.
class ScopeViewer {
 public:
  /// `latest` has one lane.
  LaneScope view(const Report& latest);

 private:
  const std::vector<size_t>& triggers_of(const std::string& id);

  std::unordered_map<std::string, std::vector<size_t>> triggers_;  ///< By case id; indices into trigger_kinds().
};

}  // namespace attest
