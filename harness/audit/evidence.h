#pragma once

#include "audit/audit.h"
#include "audit/rule_history.h"
#include "expr/learner.h"
#include "results/result_table.h"

namespace attest {

/// A rule that results show to be stale or too broad.
struct Review {
  Finding finding;
  bool remove = false;
  std::string narrower;  ///< Its new `when`, if there is one.
  size_t cases = 0;      ///< How many cases still need it.
};

/// Cases that the lanes of some reports have no verdict on, as reports whose results are all `not_run`.
struct Untried {
  std::vector<Report> own;    ///< Those of the reports' own suites and files, and of ./cases.
  std::vector<Report> wider;  ///< Those of `pr`, for a lane that ran only `smoke`.
  bool is_waived = false;     ///< The user vouches that the reports hold all the cases that matter.
};

/// Holds rules to the results of some reports.
class Evidence {
 public:
  /// The first two must outlive it.
  Evidence(std::span<const Report> reports, const Untried& untried, const Vocabulary& vocabulary)
      : reports_(reports),
        table_(reports),
        untried_(untried.own),
        wider_(untried.wider),
        is_waived_(untried.is_waived),
        vocabulary_(vocabulary),
        learner_(table_.subjects(), vocabulary) {}

  /// From now on, earlier nights tell the stale among these rules from the flaky.
  void consult(History& history, const Rules& rules);

  ResultTable& table() { return table_; }
  /// In both, `matched` is what table() says that the rule matches.
  std::optional<Review> review(const Rule& rule, const Bits& matched);
  /// Its review, and whether it names the right outcome.
  void add_findings(const Rule& rule, const Bits& matched, Findings& findings);

 private:
  Bits still_needed(Rule rule, const Bits& matched) const;
  std::optional<Review> review_results(const Rule& rule, const Bits& matched);
  std::string why_too_few(const Rule& rule, const Bits& matched, const Review& review);

  std::span<const Report> reports_;
  ResultTable table_;
  ResultTable untried_;
  ResultTable wider_;
  bool is_waived_;
  Vocabulary vocabulary_;
  Learner learner_;
  std::optional<RuleHistory> history_;
};

}  // namespace attest
