#pragma once

#include "audit/audit.h"
#include "results/result_table.h"

namespace attest {

/// A capability that tells the arches that the rule lists from the other lanes.
std::optional<Finding> find_capability(const Rule& rule, const std::vector<const Lane*>& lanes, ResultTable& table,
                                       Vocabulary vocabulary);

}  // namespace attest
