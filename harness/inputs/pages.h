#pragma once

#include "inputs/problem.h"

namespace attest {

/// k and v in pools of shape [pages, kv_heads, page_size, size], in shuffled order and among pages of bait.
struct Pages {
  Tensor k, v;
  Tensor table;  ///< [1, 1, batch, pages per sequence]
};

Pages paginate(const Problem& problem);

}  // namespace attest
