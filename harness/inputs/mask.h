#pragma once

#include "inputs/problem.h"

namespace attest {

std::optional<Tensor> make_mask(const Case& c);

/// One mask that stands for the problem's own mask and for all that visible_keys() hides.
Tensor explicit_mask(const Problem& problem);

}  // namespace attest
