#pragma once

#include "audit/issue_cache.h"
#include "results/result_table.h"

namespace attest {

/// The issues that an ingested test's skip or expected failure cites.
Strings issues_cited_by(const Result& result);

/// A suite's own skips are a skip list too. Adds a summary of each lane's, and what is wrong with them.
void audit_test_skips(const Rules& rules, ResultTable& table, const IssueCache& issues, Audit& audit);

}  // namespace attest
