#pragma once

#include "audit/checked_rules.h"
#include "audit/rule_editor.h"
#include "results/result_table.h"

namespace attest {

struct RuleRequest {
  Rule rule;  ///< The fields that the user gave. With outcomes, only those failures are covered.
  Condition filter;
  Path rules;  ///< The folder or the only file of the expectations.
  Path to;     ///< The file to add to; empty to choose one.
  /// Is given the rows of the failures, unless they are another runner's tests.
  std::function<Checked(const Bits& rows)> check;
};

struct AddedRule {
  RuleEditor editor;
  std::string id;
  std::string when;
  size_t failures = 0;
  Strings notes;
};

/// A rule for the failures that no rule excuses; nothing if there is none. Throws InputError.
std::optional<AddedRule> add_rule(const RuleRequest& request, ResultTable& table, const Expectations& existing,
                                  const Vocabulary& vocabulary);

}  // namespace attest
