#pragma once

#include "dispatch.h"
#include "sdk/worker.h"

namespace attest {

/// Answers one task with scaled_dot_product_attention, after allow_only(forced).
void run_attention(Task& task, c10::Device device, Kernel forced);

}  // namespace attest
