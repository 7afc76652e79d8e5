#pragma once

#include "results/result_table.h"

namespace attest {

// A kernel may refuse a type or a feature. One that refuses lengths or values of a form that it takes is tested less
// than it seems.

/// The lane's rows that its kernel refused for their lengths or values.
Bits refused_for_lengths_or_values(const ResultTable& table, const Lane& lane);

/// A sentence for each lane that so refused over a tenth of the cases that it otherwise accepts, or all long keys, with
/// the `supports` that would declare it. Empty for a shard or a spot check, which hold too few cases to tell.
Strings undeclared_refusals(const Report& report, const ResultTable& table);

}  // namespace attest
