#pragma once

#include "oracle/forward.h"

namespace attest {

/// The gradient of a block's scores, from which dq, dk and the mask's gradient follow.
struct ScoreGradient {
  Rows d_out;
  Magnitudes d_out2;
  Matrix ds;
  Matrix variance;                ///< var(dS), without the part that δ and underflow of dS add.
  std::vector<double> var_delta;  ///< Per row.
  std::vector<Matrix> coherent;   ///< p·Δ, eS and eP·(dP − δ), if asked for.
  std::vector<Demand> demand;     ///< Per row.
  bool may_overflow = false;      ///< dS or dP is outside the range of its type, although the gradients may be inside.
};

ScoreGradient score_gradient(const Context& context, const Keys& keys, const Matrix& v_t, const Magnitudes& v2_t,
                             const Block& block, const BlockOutput& output);

/// Carries the gradient from the capped scores back to q·k.
void undo_softcap(const Context& context, const Block& block, ScoreGradient& gradient);

}  // namespace attest
