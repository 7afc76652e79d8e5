#pragma once

#include "audit/audit.h"
#include "results/result_table.h"

namespace attest {

/// Finds failures that are not one vendor's.
class Vendors {
 public:
  explicit Vendors(ResultTable& table);

  /// If most of the rule's cases fail alike on every vendor that ran them.
  std::optional<Finding> check(const Rule& rule, const Bits& matched) const;
  /// Such failures that no rule matches.
  std::optional<Finding> check_unruled(const Rules& rules);

 private:
  std::optional<std::string> describe(const Bits& rows) const;

  ResultTable& table_;
  std::map<std::string_view, Strings> failing_everywhere_;  ///< The vendors, by case.
};

}  // namespace attest
