#pragma once

#include "run/request.h"
#include "run/worker.h"

namespace attest {

/// Runs the request on a started worker and fills in its output tensors. If the kernel gave no usable outputs,
/// returns false and `result` has the outcome.
bool invoke(Worker& worker, const Request& request, Result& result);

}  // namespace attest
