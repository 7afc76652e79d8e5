#pragma once

#include "inputs/tensor.h"
#include "model/choices.h"

namespace attest {

/// An unfilled tensor whose elements lie as `layout` says, and share memory as `alias` says.
/// `filler` is in every byte, those between the elements too.
Tensor allocate(DType dtype, const Index& shape, Layout layout, Alias alias = Alias::none, Filler filler = {});

/// Views of one buffer in which each token's heads lie side by side, as a fused QKV projection leaves them.
std::vector<Tensor> allocate_packed(DType dtype, const std::vector<Index>& shapes, Filler filler = {});

}  // namespace attest
