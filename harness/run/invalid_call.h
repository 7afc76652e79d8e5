#pragma once

#include "inputs/problem.h"
#include "run/worker.h"

namespace attest {

/// Breaks the problem as its `invalid` says, and passes the case if the kernel refuses or raises a clean error.
void try_invalid_call(const Problem& problem, Worker& worker, Result& result);

}  // namespace attest
