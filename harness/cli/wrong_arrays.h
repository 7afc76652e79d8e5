#pragma once

#include "cli/flags.h"

namespace attest {

/// Throws InputError if a python: lane failed nearly everything, and is right under another --arrays or --axes.
void refuse_wrong_arrays(const Report& report, const WorkerOptions& options, const Backends& backends);

}  // namespace attest
