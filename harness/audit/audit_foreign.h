#pragma once

#include "audit/foreign_list.h"
#include "audit/issue_cache.h"

namespace attest {

/// Adds the lists' summaries and findings. deqp-runner's lists are also held against each other.
void audit_foreign_lists(const std::vector<ForeignList>& lists, const IssueCache& issues, Audit& audit);

}  // namespace attest
