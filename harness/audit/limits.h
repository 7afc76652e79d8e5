#pragma once

#include "expect/rule.h"

namespace attest {

// What holds a rule to its own bug: a bound on the error, and the signatures of the failures.

/// The failures that a rule is for, or those of its fault in many drawn cases. Further draws will give larger errors.
enum class Sample { whole, of_all_sizes };

/// Gives the rule those that it lacks, so that it excuses these failures and little else.
void fit_limits(Rule& rule, const std::vector<const Result*>& failures, Sample sample = Sample::whole);

/// "max_error", "signature", both or neither: what the rule needs so as not to excuse just any failure.
Strings missing_limits(const Rule& rule);

/// Its `signature` as it would be written; empty if it has none.
std::string signature_text(const Rule& rule);

}  // namespace attest
