#pragma once

#include "oracle/expected.h"
#include "protocol/messages.h"

namespace attest {

/// Such as "only head 1; only rows 128-129 (the tail after tiles of 128)". Empty if no pattern is found.
/// Those of the `wrong` elements that are not finite are located apart from the others.
std::string locate(const Expected& expected, std::span<const double> got, std::vector<size_t> wrong);

/// As Judgement::wrong_rows, in any head.
std::vector<Shape> wrong_rows_of(const Expected& expected, const std::vector<size_t>& wrong);

}  // namespace attest
