#pragma once

#include "call/presentation.h"

namespace attest {

/// torch's call: [B,H,S,D] tensors in the case's layouts. What the worker lacks, and a mask can say, becomes one mask.
class DenseCall : public Presentation {
 public:
  Request encode(const Problem& problem, size_t step, const Strings& features) const override;
  double size(const Case& c) const override { return size_with_keys(c, c.kv_len); }

 protected:
  /// If k and v have so many rows in memory.
  static double size_with_keys(const Case& c, int64_t stored_keys);
};

/// The same with each sequence's lengths. The rows beyond them are padding.
class PaddedCall : public DenseCall {
 public:
  Request encode(const Problem& problem, size_t step, const Strings& features) const override;
};

}  // namespace attest
