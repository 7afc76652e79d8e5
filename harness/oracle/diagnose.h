#pragma once

#include "oracle/oracle.h"

namespace attest {

/// What a failing result equals instead, if a known wrong meaning or a precision class fits it. Otherwise empty.
Diagnosis diagnose(Oracle& oracle, const Outputs& outputs, const Precision& precision);

}  // namespace attest
