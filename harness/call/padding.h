#pragma once

#include "call/request.h"
#include "inputs/problem.h"

// Memory that belongs to no sequence holds bait or NaN, as the case's `unused` says.
namespace attest {

/// Which of a sequence's lengths counts a tensor's rows.
using Counted = int64_t Lengths::*;

/// As int32 [B].
Operand lengths_of(const Case& c, Counted rows);

/// Makes every element such memory.
void fill_with_unused(const Tensor& tensor, const Case& c);

/// A copy of q, k or v in that layout, whose padding rows are such memory.
Tensor padded_copy(const Tensor& tensor, const Case& c, Counted rows, Layout layout);

/// As [1,H,T,D]: the rows of one sequence after another.
Tensor without_padding(const Tensor& tensor, const Case& c, Counted rows);

/// Where the tensors are [B,S,H,D] or [T,H,D], `contiguous` means that order.
inline Layout with_tokens_first(Layout layout) { return layout == Layout::contiguous ? Layout::bshd : layout; }

}  // namespace attest
