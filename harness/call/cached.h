#pragma once

#include "call/dense.h"

namespace attest {

/// sdpa_with_kv_cache for a worker that lacks it: at each step, a dense call on views of caches that attest has
/// written.
class ComposedCall : public DenseCall {
 public:
  size_t steps(const Case& c) const override { return c.step_lengths().size(); }
  Request encode(const Problem& problem, size_t step, const Strings& features) const override;
  std::optional<Judgement> decode(const Problem& problem, size_t step, const Request& answered,
                                  Outputs& outputs) const override;
  bool keeps_shapes() const override { return false; }
  double size(const Case& c) const override { return size_with_keys(c, 3 * c.cache_len); }
};

/// The kernel itself appends each step's tokens to the caches, which are then checked.
class CachedCall : public ComposedCall {
 public:
  Request encode(const Problem& problem, size_t step, const Strings& features) const override;
  std::optional<Judgement> decode(const Problem& problem, size_t step, const Request& answered,
                                  Outputs& outputs) const override;
};

}  // namespace attest
