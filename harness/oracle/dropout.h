#pragma once

#include "inputs/tensor.h"

namespace attest {

/// A kernel's recovered dropout mask. `seen` is true where a weight is not masked, so that `keep` can be told.
struct DropoutMask {
  Tensor keep;
  Tensor seen;
};

/// Why the mask cannot be independent draws at this rate, or nothing. A fair one fails about once in 10^8 cases.
std::string dropout_fault(const DropoutMask& mask, double rate);

/// Whether two masks of one shape agree, or disagree, too often to be independent draws.
bool correlated(const DropoutMask& one, const DropoutMask& other);

}  // namespace attest
