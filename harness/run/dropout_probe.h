#pragma once

#include <variant>

#include "run/exchange.h"

namespace attest {

/// Finds which weights the kernel drops for this problem, by calls with the same seed and shapes in which the weights
/// are equal and V is a slice of the identity. Gives that mask if it is fair, and otherwise the fault.
std::variant<Tensor, Judgement> recover_dropout_mask(const Problem& problem, Exchange& exchange);

}  // namespace attest
