#pragma once

#include "base/file.h"

namespace attest {

/// Runs a command on this process's streams, with the hook in each Python that it starts. The hook logs into `folder`.
/// Returns its exit status, which is 128 + N after signal N. Throws InputError if it cannot start.
int run_watched(Strings command, const Path& hook, const Path& folder);

}  // namespace attest
