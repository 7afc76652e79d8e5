#pragma once

#include <functional>

#include "model/case.h"
#include "model/result.h"

namespace attest {

/// Runs a case. It may be asked for one again.
using Probe = std::function<Result(const Case&)>;

/// Makes a failing case smaller and plainer for as long as it fails in the same way. If a probe throws, `c` is the
/// smallest so far.
void shrink(Case& c, const Probe& probe);

}  // namespace attest
