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

constexpr const char* vanishing_weights =
    "small weights vanish: the error fits weights that are rounded to 8 bits with no lift";

/// The likeliest come first.
std::vector<Hypothesis> hypotheses_for(const Problem& problem);

}  // namespace attest
