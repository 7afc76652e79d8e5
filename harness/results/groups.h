#pragma once

#include "results/result_table.h"

namespace attest {

/// Some rows of the report's table, none a pass, by cause: lane by lane, and the largest group first.
std::vector<Group> group_rows(const Report& report, const ResultTable& table, const Bits& rows);

/// The same for its new failures and the cases that did not run.
std::vector<Group> group_failures(const Report& report, const ResultTable& table);

/// Its condition, with how well that fits, and its notes.
Strings group_details(const Group& group);

/// Such as "flaky: it failed 4 of 20 reruns alone". Empty without triage.
std::string describe_cause(const Result& result);

}  // namespace attest
