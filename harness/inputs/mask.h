#pragma once

#include "inputs/problem.h"

namespace attest {

std::optional<Tensor> make_mask(const Case& c);

/// Whether an entry is meant to hide its key, with a finite value too.
inline bool is_masked(DType dtype, double entry) { return dtype == DType::boolean ? entry == 0 : entry < -5000; }

/// One mask that stands for the problem's own mask and for all that visible_keys() hides.
Tensor explicit_mask(const Problem& problem);

}  // namespace attest
