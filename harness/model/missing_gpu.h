#pragma once

#include "model/judgement.h"

namespace attest {

/// `not_run` in place of a failure whose words say that the machine has no GPU.
Judgement unless_gpu_is_missing(Judgement judgement, std::string_view words);

}  // namespace attest
