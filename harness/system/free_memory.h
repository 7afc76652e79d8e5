#pragma once

namespace attest {

/// What the machine has free, up to its container's limit.
double available_bytes();

}  // namespace attest
