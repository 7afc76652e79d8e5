#pragma once

namespace attest {

/// What the machine, or its container, has free.
double available_bytes();

}  // namespace attest
