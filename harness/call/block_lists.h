#pragma once

#include "call/request.h"
#include "inputs/problem.h"

namespace attest {

/// The blocks of keys that each packed query sees, as int32 [rows,Hkv,width]. Each list is in no order, as a top-k
/// leaves it, and is padded with -1.
Operand block_lists(const Problem& problem, int64_t rows);

}  // namespace attest
