#pragma once

#include "protocol/enum_names.h"

// The values of the case parameters that are choices. docs/cases.md explains them.
namespace attest {

enum class Op { sdpa, sdpa_with_kv_cache };
constexpr auto enum_names(Op) { return name_list("sdpa", "sdpa_with_kv_cache"); }

enum class Mask { none, boolean, additive };
constexpr auto enum_names(Mask) { return name_list("none", "bool", "float"); }

/// The name is the meaning: a letter for each dimension that the mask has in full, 1 for one that it broadcasts.
enum class MaskShape {};
constexpr auto enum_names(MaskShape) {
  return name_list("bhqk", "b1qk", "1hqk", "11qk", "bh1k", "b11k", "1h1k", "111k", "bhq1", "b1q1", "1hq1", "11q1",
                   "bh11", "b111", "1h11", "1111", "hqk", "1qk", "h1k", "11k", "hq1", "1q1", "h11", "111", "qk", "1k",
                   "q1", "11", "k", "1");
}

enum class MaskPattern { random, dense, raised, rows, leading, middle, trailing, blocks, single, all };
constexpr auto enum_names(MaskPattern) {
  return name_list("random", "dense", "raised", "rows", "leading", "middle", "trailing", "blocks", "single", "all");
}

enum class MaskBias { random, zero };
constexpr auto enum_names(MaskBias) { return name_list("random", "zero"); }

enum class MaskFill { minus_infinity, minus_1e4, minus_1e9, min };
constexpr auto enum_names(MaskFill) { return name_list("-inf", "-1e4", "-1e9", "min"); }

enum class Grads { qkv, q, k, v, qk, qv, kv, none };
constexpr auto enum_names(Grads) { return name_list("qkv", "q", "k", "v", "qk", "qv", "kv", "none"); }

enum class GradOut { normal, ones, uniform };
constexpr auto enum_names(GradOut) { return name_list("normal", "ones", "uniform"); }

enum class Pattern {
  normal,
  uniform,
  sharp,
  outliers,
  offset_k,
  offset_v,
  census,
  flat,
  needle,
  bait,
  high_scores,
  low_scores,
  very_low_scores,
  rising,
  falling
};
constexpr auto enum_names(Pattern) {
  return name_list("normal", "uniform", "sharp", "outliers", "offset_k", "offset_v", "census", "flat", "needle", "bait",
                   "high_scores", "low_scores", "very_low_scores", "rising", "falling");
}

enum class Special { none, nan, infinity, minus_infinity };
constexpr auto enum_names(Special) { return name_list("none", "nan", "inf", "-inf"); }

enum class Input { q, k, v, mask, grad_out };
constexpr auto enum_names(Input) { return name_list("q", "k", "v", "mask", "grad_out"); }

enum class Position { first, middle, last };
constexpr auto enum_names(Position) { return name_list("first", "middle", "last"); }

enum class Layout { contiguous, bshd, sbhd, hbsd, packed, padded, padded_odd, sliced, strided, transposed, offset };
constexpr auto enum_names(Layout) {
  return name_list("contiguous", "bshd", "sbhd", "hbsd", "packed", "padded", "padded_odd", "sliced", "strided",
                   "transposed", "offset");
}

enum class Alias { none, batch, heads, rows, columns, all, unfold, unfold_half, unfold_heads };
constexpr auto enum_names(Alias) {
  return name_list("none", "batch", "heads", "rows", "columns", "all", "unfold", "unfold_half", "unfold_heads");
}

enum class Primer {
  none,
  values,
  scale,
  causal,
  dtype,
  batch,
  heads,
  kv_heads,
  q_len,
  kv_len,
  head_dim,
  layout,
  mask,
  mask_shape,
  backward
};
constexpr auto enum_names(Primer) {
  return name_list("none", "values", "scale", "causal", "dtype", "batch", "heads", "kv_heads", "q_len", "kv_len",
                   "head_dim", "layout", "mask", "mask_shape", "backward");
}

enum class Invalid {
  none,
  v_longer,
  v_shorter,
  k_head_dim,
  k_batch,
  zero_k_heads,
  uneven_groups,
  k_dtype,
  mask_size,
  cache_overflow
};
constexpr auto enum_names(Invalid) {
  return name_list("none", "v_longer", "v_shorter", "k_head_dim", "k_batch", "zero_k_heads", "uneven_groups", "k_dtype",
                   "mask_size", "cache_overflow");
}

}  // namespace attest
