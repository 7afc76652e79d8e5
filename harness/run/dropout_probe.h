#pragma once

#include "inputs/problem.h"
#include "run/worker.h"

namespace attest {

/// Finds which weights the kernel drops for this problem, by calls with the same seed and shapes in which the weights
/// are equal and V is a slice of the identity. Checks that the mask is fair. On failure `result` has the outcome.
std::optional<Tensor> recover_dropout_mask(const Problem& problem, Worker& worker, Result& result);

}  // namespace attest
