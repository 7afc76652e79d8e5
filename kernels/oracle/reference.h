#pragma once

#include <ATen/core/Tensor.h>

#include <map>

#include "protocol/gpu_oracle.h"

namespace attest {

/// In float64, [B,H,S,D].
struct Expected {
  at::Tensor value;
  at::Tensor variance;
};

struct Operands {
  at::Tensor q, k, v;
  at::Tensor mask;  ///< May be undefined, as may `grad_out`.
  at::Tensor grad_out;
  at::Tensor key_ranges;  ///< On the host.
};

/// The plain reference of docs/error-model.md for `out`, and with `grad_out` for dq, dk and dv, on the operands'
/// device. Throws Refusal where one of the model's rules for the edges would apply.
std::map<std::string, Expected> compute_reference(const Operands& operands, const ModelConstants& model);

}  // namespace attest
