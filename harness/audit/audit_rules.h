#pragma once

#include "audit/evidence.h"
#include "audit/issue_cache.h"
#include "audit/known_cases.h"
#include "history/history.h"

namespace attest {

/// All that rules are audited with.
struct AuditBasis {
  KnownCases& known_cases;
  const std::vector<Report>& reports;  ///< One without results only adds its lanes.
  const IssueCache& issues;
  const Vocabulary& vocabulary;
  Strings only;  ///< If not empty, the ids of the rules to audit; their cases are listed.
  History* history = nullptr;
  Untried untried;

  /// The distinct lanes of the reports.
  std::vector<AuditedLane> audited_lanes() const;
};

/// Adds to `audit`, whose date must be set.
void audit_rules(const Expectations& expectations, const AuditBasis& basis, Audit& audit);

}  // namespace attest
