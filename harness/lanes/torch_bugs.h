#pragma once

#include "results/report.h"

namespace attest {

/// Where a function hands its work to torch's attention, diagnoses the failures that a shipped rule knows of torch.
/// They stay failures: the function's callers meet them too.
void diagnose_torch_bugs(Report& report);

}  // namespace attest
