#pragma once

#include "sdk/flags.h"

namespace attest {

/// LibTorch's process-wide switches, under the names that python: lanes use.
NumericsFlags torch_flags();

}  // namespace attest
