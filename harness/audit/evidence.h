#pragma once

#include "audit/finding.h"
#include "audit/past.h"
#include "expr/infer.h"
#include "report/result_table.h"

namespace attest {

/// A rule that results show to be stale or too broad.
struct Review {
  Finding finding;
  bool remove = false;
  std::string narrower;  ///< Its new `when`, if there is one.
};

/// Holds rules to the results of some reports.
class Evidence {
 public:
  Evidence(std::span<const Report> reports, const Vocabulary& vocabulary)
      : reports_(reports), table_(reports), vocabulary_(vocabulary), inferrer_(table_.subjects(), vocabulary) {}

  /// From now on, earlier nights tell the stale among these rules from the flaky.
  void consult(History& history, const Rules& rules);

  ResultTable& table() { return table_; }
  /// In both, `matched` is what table() says that the rule matches.
  std::optional<Review> review(const Rule& rule, const Bits& matched);
  /// Its review, and whether it names the right outcome.
  void add_findings(const Rule& rule, const Bits& matched, Findings& findings);

 private:
  Bits still_needed(Rule rule, const Bits& matched) const;

  std::span<const Report> reports_;
  ResultTable table_;
  Vocabulary vocabulary_;
  Inferrer inferrer_;
  std::optional<Past> past_;
};

}  // namespace attest
