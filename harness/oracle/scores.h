#pragma once

#include "oracle/weights.h"

// From q·k to the scores that enter the softmax.
namespace attest {

/// What the mask adds to the scores of a block's rows, for every key; empty without a mask.
Matrix load_mask(const Context& context, const Keys& keys, const Block& block);

/// The keys that some row of the block sees, or all of them if hidden ones can affect the bound.
KeyRange keys_that_matter(const Context& context, const Keys& keys, const Block& block, const Rows& q,
                          const Matrix& mask);

/// The extremes of one row's visible scores.
struct Extent {
  double max = -HUGE_VAL;
  double min = HUGE_VAL;
  double max_product = 0;  ///< |c·q·k|, after any softcap.
  double max_norm = 0;
};

/// Turns row i of block.p from q·k into scores, with -inf for hidden keys, and fills that row of `visible` and `slope`.
Extent score_row(const Context& context, const Keys& keys, Block& block, const Matrix& mask, int64_t i);

}  // namespace attest
