#pragma once

#include "oracle/expected.h"

namespace attest {

/// Such as "only head 1; only rows 128-129 (the tail after tiles of 128)". Empty if the wrong elements are all over.
std::string locate(const Expected& expected, const std::vector<size_t>& wrong);

}  // namespace attest
