#pragma once

#include "model/case.h"

namespace attest {

/// The case that runs just before `c`: the same but for the one property that `primed_by` names. A kernel whose cache
/// of plans overlooks that property then reuses the wrong plan.
Case primer_of(Case c);

}  // namespace attest
