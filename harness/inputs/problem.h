#pragma once

#include "inputs/geometry.h"

namespace attest {

/// A case with its input tensors, rounded to their types.
struct Problem {
  Case c;
  Tensor q, k, v;
  std::optional<Tensor> mask;
};

Problem make_problem(const Case& c);

}  // namespace attest
