#pragma once

#include "run/request.h"
#include "run/worker.h"

namespace attest {

/// Breaks the request as the case's `invalid` says. Returns what is now wrong with it.
std::string spoil(Request& request, const Case& c);

/// Breaks the problem as its `invalid` says, and passes the case if the kernel refuses or raises a clean error.
void try_invalid_call(const Problem& problem, Worker& worker, Result& result);

}  // namespace attest
