#pragma once

#include "audit/add_rule.h"
#include "cli/flags.h"

namespace attest {

/// How `expect add` gets a report's lane, to check a rule on it.
struct CheckFlags {
  RestoreFlags lane;
  BudgetFlags budget{120};
  bool is_off = false;

  std::vector<Option> options();
};

/// Experiments on a lane that has all those failures. If none can be made here, the note says why.
Checked check_on_lane(const std::vector<Report>& reports, const ResultTable& table, const Bits& rows,
                      const Rules& rules, const CheckFlags& flags);

}  // namespace attest
