#pragma once

#include "model/convention.h"
#include "oracle/reference.h"

namespace attest {

/// Whether the conventions may ask something else of this problem than the reference does.
bool changes_demands(const Problem& problem, const Conventions& conventions);

/// What the conventions ask of one output. All that an edge cannot reach is asked as before.
Expected under_conventions(Expected expected, const Problem& problem, const Conventions& conventions);

}  // namespace attest
