#pragma once

#include <functional>

#include "oracle/reference.h"

namespace attest {

/// Another problem, which a wrong kernel may have solved in place of its own.
struct Hypothesis {
  std::string description;
  std::function<void(Problem&, Misreading&)> apply;
  std::string kind = description;
};

/// The likeliest come first.
std::vector<Hypothesis> hypotheses_for(const Problem& problem);

}  // namespace attest
