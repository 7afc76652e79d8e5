#pragma once

#include "dashboard/model.h"
#include "expect/rule.h"

namespace attest {

/// The audited rules, and those that only results name. `first_seen` is the history's.
std::vector<RuleView> view_rules(const Rules& rules, const Audit& audit, const std::vector<Report>& latest,
                                 const std::map<std::string, int64_t>& first_seen);

}  // namespace attest
