#pragma once

#include "oracle/oracle.h"

namespace attest {

/// Zeroes the rows past the end of each sequence, in which a kernel may leave anything.
void clear_padding(const Case& c, const Outputs& outputs);

/// For each output, the CRC-64/XZ of its elements in [B,H,S,D] order, with each NaN as all ones. Users store these, so
/// the method can never change.
TextMap digests_of(const Outputs& outputs);

/// Such as "out: 3 of 64 elements differ, by up to 1.2e-07 at [0,1,2,3]". Empty if the digests are equal.
std::string describe_difference(const Outputs& first, const Outputs& second);

}  // namespace attest
