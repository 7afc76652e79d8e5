#pragma once

#include "call/dense.h"

namespace attest {

/// k and v lie in pools of shape [pages, kv_heads, page_size, size], in shuffled order and among pages of bait. A table
/// lists each sequence's pages.
class PagedCall : public PaddedCall {
 public:
  Request encode(const Problem& problem, size_t step, const Strings& features) const override;
  double size(const Case& c) const override { return size_with_keys(c, 2 * c.kv_len + 3 * c.page_size); }
};

/// The same for a serving step, whose pages lie in a PagePool.
class PagedStep : public PaddedCall {
 public:
  Request encode(const Problem& problem, size_t step, const Strings& features) const override;
  double size(const Case& c) const override { return PagedCall().size(c); }
};

}  // namespace attest
