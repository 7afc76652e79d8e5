#pragma once

#include "report/report.h"

namespace attest {

/// Its title, its condition and its example in full.
std::string describe_group(const Report& report, const Group& group);

/// The key is the rule's id and its issue, since two files may use one id.
std::map<std::string, std::vector<const Result*>> unexpected_passes_by_rule(const Report& report);

/// Counts per lane, then what needs attention. Failures come last, by the report's groups.
std::string summarize(const Report& report);

}  // namespace attest
