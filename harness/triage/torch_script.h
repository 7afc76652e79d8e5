#pragma once

#include "results/report.h"

namespace attest {

/// Whether PyTorch's own signature gives the call that a worker with these features gets for the case.
bool is_torch_call(const Case& c, const Strings& features);

/// It computes its own float64 reference.
std::string torch_script(const std::vector<Case>& cases, const Lane& lane, const Result& seen);

}  // namespace attest
