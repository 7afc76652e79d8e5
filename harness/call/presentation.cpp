#include "call/presentation.h"

#include "call/cached.h"
#include "call/paged.h"

namespace attest {

const Presentation& presentation_of(const Case& c, const Strings& features) {
  static const DenseCall dense;
  static const PaddedCall padded;
  static const PagedCall paged;
  static const CachedCall cached;
  static const ComposedCall composed;
  if (c.has_cache()) {
    const bool is_native = contains(features, "kv_cache") && (!c.has_window() || contains(features, "window"));
    if (is_native) return cached;
    return composed;
  }
  if (c.page_size > 0) return paged;
  if (c.varlen) return padded;
  return dense;
}

}  // namespace attest
