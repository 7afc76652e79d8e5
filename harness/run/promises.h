#pragma once

#include "model/promise.h"
#include "run/exchange.h"

namespace attest {

/// Calls the kernel again, and holds its bits to `outputs`, which it gave for the whole problem. `is_taken` says
/// whether the lane may be given another case. Returns the failure, if there is one.
std::optional<Judgement> broken_promise(const Promises& promises, const Problem& problem, const Outputs& outputs,
                                        Exchange& exchange, const std::function<bool(const Case&)>& is_taken);

}  // namespace attest
