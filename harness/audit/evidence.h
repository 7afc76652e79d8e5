#pragma once

#include "audit/finding.h"
#include "expr/infer.h"
#include "report/result_table.h"

namespace attest {

/// A rule that results show to be stale or too broad.
struct Review {
  Finding finding;
  bool remove = false;
  std::string narrow_by;  ///< A condition to add to it with `and`.
};

/// Holds rules to the results of some reports.
class Evidence {
 public:
  Evidence(std::span<const Report> reports, const Vocabulary& vocabulary)
      : table_(reports), inferrer_(table_.subjects(), vocabulary) {}

  ResultTable& table() { return table_; }
  std::optional<Review> review(const Rule& rule);
  /// Its review, and whether it names the right outcome.
  void add_findings(const Rule& rule, Findings& findings);

 private:
  std::string exclude_passing_lanes(const Rule& rule, const Bits& needed, Bits& passes);
  Bits still_needed(const Bits& matched) const;

  ResultTable table_;
  Inferrer inferrer_;
};

/// The outcomes of some rows, in the order of their declaration.
std::vector<Outcome> outcomes_among(const ResultTable& table, const Bits& rows);

}  // namespace attest
