#pragma once

#include "triage/shrink.h"

namespace attest {

/// What a shrunk case needs in order to fail, such as "from head_dim 129" and "only when causal". Each clause comes
/// from changing one parameter of that case, and rests on a neighbour that passed. `original` gives larger sizes to
/// try.
Strings find_boundary(const Case& smallest, const Case& original, const Probe& probe);

}  // namespace attest
