#pragma once

namespace attest {

/// Begins the step of a result's route which says that the kernel got a mask for a feature that it lacks.
constexpr const char* explicit_mask_step = "explicit mask for ";

}  // namespace attest
