#pragma once

#include "inputs/geometry.h"

namespace attest {

/// A case with its input tensors, rounded to their types. With a KV cache, k and v hold every token so far.
struct Problem {
  Case c;
  Tensor q, k, v;
  /// If a tensor is quantised, it holds codes, and its values are those times these. They are [B,Hkv,1,1], or
  /// [B,Hkv,S,blocks].
  std::optional<Tensor> q_descale, k_descale, v_descale;
  double output_scale = 1;  ///< Under `out_quant`, the output's values are its codes times this.
  std::optional<Tensor> mask;
  std::optional<Tensor> grad_out;
  std::vector<double> slopes;  ///< ALiBi's, per query head.
  std::vector<double> sinks;   ///< Per query head.
  std::optional<Tensor> keep;  ///< Which weights survive dropout. The kernel chooses, so it is recovered from it.
};

Problem make_problem(const Case& c);

}  // namespace attest
