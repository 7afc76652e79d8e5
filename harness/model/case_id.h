#pragma once

#include "base/input_error.h"
#include "model/case.h"

namespace attest {

/// Such as "sdpa:dtype=bf16,q_len=129": the op, then what differs from the fixed defaults, in alphabetical order.
std::string case_id(const Case& c);

/// Takes the parameters in any order. Throws InputError, also for an impossible case.
Case parse_case_id(std::string_view id);

}  // namespace attest
