#pragma once

#include "model/result.h"

namespace attest {

/// Makes a failure `not_run` if its words say that the machine has no GPU.
void excuse_missing_gpu(Result& result, std::string_view words);

}  // namespace attest
