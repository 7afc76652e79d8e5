#pragma once

#include "base/named_enum.h"
#include "expect/rule.h"
#include "results/status.h"

// What an audit says, as plain values.
namespace attest {

BOOST_DEFINE_ENUM_CLASS(FindingKind, expired, issue_closed, issue_unknown, missing_issue, placeholder_issue,
                        matches_nothing, shadowed, conflicting, stale, too_broad, other_failure, arch_list,
                        every_vendor, needless_skip, coverage_given_up, flaky, unbounded, skipped_everywhere);

struct Finding {
  using Kind = FindingKind;

  Kind kind{};
  bool gates = false;  ///< It fails the audit; otherwise it is advice.
  std::string rule;
  std::string where;  ///< "file:line"
  std::string message;
  std::string suggestion;  ///< YAML to put in the rule.
};

using Findings = std::vector<Finding>;

inline Finding problem(Finding::Kind kind, const Rule& rule, std::string message, std::string suggestion = "") {
  return {kind, true, rule.id, rule.location.label(), std::move(message), std::move(suggestion)};
}

inline Finding advice(Finding::Kind kind, const Rule& rule, std::string message, std::string suggestion = "") {
  return {kind, false, rule.id, rule.location.label(), std::move(message), std::move(suggestion)};
}

/// What one rule hides.
struct RuleSummary {
  std::string id;
  std::string where;
  std::string expect;
  std::string issue;
  std::string issue_state;
  std::string expires;
  std::string reason;
  size_t cases = 0;  ///< That it matches on some lane.
  std::map<std::string, size_t> cases_by_arch;
  size_t failed = 0;  ///< These three count results of the reports.
  size_t passed = 0;
  size_t skipped = 0;
  Strings case_ids;  ///< Only if the rule was asked for by name.
};

/// The cases that some lane of an arch skips, and those in which it may fail.
struct ArchSummary {
  std::string arch;
  size_t skipped = 0;
  size_t excused = 0;
};

/// Another tool's list.
struct ListSummary {
  std::string format;
  std::string file;
  size_t expectations = 0;
  size_t with_issue = 0;
  size_t with_placeholder = 0;
  size_t without_issue = 0;
  std::map<std::string, size_t> by_result;
  std::map<std::string, size_t> by_tag;
};

struct Audit {
  std::string today;
  size_t cases = 0;
  size_t results = 0;
  Strings lanes;
  size_t unsynced_issues = 0;  ///< On GitHub, and not in the cache.
  std::string against;
  std::string incomplete;  ///< Why --sync ended early.
  std::vector<RuleSummary> rules;
  std::vector<ArchSummary> arches;
  std::vector<ListSummary> lists;
  Findings findings;

  size_t gating() const { return std::ranges::count(findings, true, &Finding::gates); }
  int exit_status() const { return gating() > 0 ? exit_failure : incomplete.empty() ? exit_ok : exit_infrastructure; }
};

}  // namespace attest
