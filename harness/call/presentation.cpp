#include "call/presentation.h"

#include "call/cached.h"
#include "call/packed.h"
#include "call/paged.h"
#include "call/tokens_before_heads.h"

namespace attest {
namespace {

template <class HeadsFirst>
const Presentation& with_axes_of(const Strings& features) {
  static const HeadsFirst bhsd;
  static const TokensBeforeHeads<HeadsFirst> bshd;
  return contains(features, "bshd") ? bshd : bhsd;
}

}  // namespace

const Presentation& presentation_of(const Case& c, const Strings& features) {
  static const TokensFirstCall by_token;
  static const PackedCall packed;
  static const CachedCall cached;
  if (c.has_cache()) {
    const bool is_native = contains(features, "kv_cache") && (!c.has_window() || contains(features, "window"));
    return is_native ? cached : with_axes_of<ComposedCall>(features);
  }
  if (contains(features, "packed")) return packed;
  if (contains(features, "tokens_first")) return by_token;
  if (c.page_size > 0 && c.is_serving_step()) return with_axes_of<PagedStep>(features);
  if (c.page_size > 0) return with_axes_of<PagedCall>(features);
  if (c.varlen) return with_axes_of<PaddedCall>(features);
  return with_axes_of<DenseCall>(features);
}

}  // namespace attest
