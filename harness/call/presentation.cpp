#include "call/presentation.h"

#include "call/cached.h"
#include "call/packed.h"
#include "call/paged.h"

namespace attest {

const Presentation& presentation_of(const Case& c, const Strings& features) {
  static const DenseCall dense;
  static const PaddedCall padded;
  static const PagedCall paged;
  static const PagedStep paged_step;
  static const TokensFirstCall by_token;
  static const PackedCall packed;
  static const CachedCall cached;
  static const ComposedCall composed;
  if (c.has_cache()) {
    const bool is_native = contains(features, "kv_cache") && (!c.has_window() || contains(features, "window"));
    if (is_native) return cached;
    return composed;
  }
  if (contains(features, "packed")) return packed;
  if (contains(features, "tokens_first")) return by_token;
  if (c.page_size > 0 && c.is_serving_step()) return paged_step;
  if (c.page_size > 0) return paged;
  if (c.varlen) return padded;
  return dense;
}

}  // namespace attest
