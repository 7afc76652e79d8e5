#pragma once

#include "call/dense.h"

// FlashAttention's calls. The causal mask is at the bottom right, and there is no other mask.
namespace attest {

/// flash_attn_func and flash_attn_with_kvcache: [B,S,H,D] tensors, or pools and a table for k and v.
class TokensFirstCall : public DenseCall {
 public:
  Request encode(const Problem& problem, size_t step, const Strings& features) const override;
};

/// flash_attn_varlen_func: the sequences lie end to end in [T,H,D] tensors, or their keys in pools.
class PackedCall : public DenseCall {
 public:
  Request encode(const Problem& problem, size_t step, const Strings& features) const override;
  std::optional<Judgement> decode(const Problem& problem, size_t step, const Request& answered,
                                  Outputs& outputs) const override;
  bool keeps_shapes() const override { return false; }
};

}  // namespace attest
