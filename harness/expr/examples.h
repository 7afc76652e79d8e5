#pragma once

#include "expr/learner.h"

namespace attest {

/// Wanted cases and then unwanted ones, as the rows of a learner. The cases must outlive it.
struct Examples {
  Examples(const std::vector<Case>& wanted_cases, const std::vector<Case>& unwanted_cases, Hints hints);
  Examples(const Examples&) = delete;
  Examples& operator=(const Examples&) = delete;

  Bits first(size_t count) const { return Bits(table.size()).set(0, count, true); }

  SubjectTable table;
  Learner learner;
  Bits wanted;
  Bits unwanted;
};

/// Of a learner's text, which is empty for a condition that always holds.
Condition learned_condition(const std::string& text);

}  // namespace attest
