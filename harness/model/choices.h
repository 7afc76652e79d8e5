#pragma once
#include "base/named_enum.h"

// The values of the case parameters that are choices. docs/cases.md explains them.
namespace attest {

BOOST_DEFINE_ENUM_CLASS(Op, sdpa, sdpa_with_kv_cache);

enum class Mask { none, boolean, additive };
constexpr auto enum_names(Mask) { return name_list("none", "bool", "float"); }

/// The name is the meaning: a letter for each dimension that the mask has in full, 1 for one that it broadcasts.
enum class MaskShape {};
constexpr auto enum_names(MaskShape) {
  return name_list("bhqk", "b1qk", "1hqk", "11qk", "bh1k", "b11k", "1h1k", "111k", "bhq1", "b1q1", "1hq1", "11q1",
                   "bh11", "b111", "1h11", "1111", "hqk", "1qk", "h1k", "11k", "hq1", "1q1", "h11", "111", "qk", "1k",
                   "q1", "11", "k", "1");
}

BOOST_DEFINE_ENUM_CLASS(MaskPattern, random, dense, raised, rows, leading, middle, trailing, blocks, single, all, tree);

BOOST_DEFINE_ENUM_CLASS(MaskBias, random, zero);

enum class MaskFill { minus_infinity, minus_1e4, minus_1e9, min };
constexpr auto enum_names(MaskFill) { return name_list("-inf", "-1e4", "-1e9", "min"); }

BOOST_DEFINE_ENUM_CLASS(Grads, qkv, q, k, v, qk, qv, kv, none);

BOOST_DEFINE_ENUM_CLASS(GradOut, normal, ones, uniform);

BOOST_DEFINE_ENUM_CLASS(Pattern, normal, uniform, sharp, outliers, offset_k, offset_v, census, flat, needle, bait,
                        high_scores, low_scores, very_low_scores, rising, falling, leading_key);

enum class Special { none, nan, infinity, minus_infinity };
constexpr auto enum_names(Special) { return name_list("none", "nan", "inf", "-inf"); }

BOOST_DEFINE_ENUM_CLASS(Input, q, k, v, mask, grad_out);

BOOST_DEFINE_ENUM_CLASS(Position, first, middle, last);

BOOST_DEFINE_ENUM_CLASS(Layout, contiguous, bshd, sbhd, hbsd, packed, padded, padded_odd, sliced, strided, transposed,
                        offset);

BOOST_DEFINE_ENUM_CLASS(Alias, none, batch, heads, rows, columns, all, unfold, unfold_half, unfold_heads);

BOOST_DEFINE_ENUM_CLASS(Pool, separate, fused, transposed, latent);

BOOST_DEFINE_ENUM_CLASS(PageIds, low, high, far);

BOOST_DEFINE_ENUM_CLASS(Unused, bait, nan);

BOOST_DEFINE_ENUM_CLASS(Quant, none, e4m3, e5m2, e4m3fnuz, e5m2fnuz, int8, q8_0, q4_0);

BOOST_DEFINE_ENUM_CLASS(Descale, sequence, head, tensor, token);

BOOST_DEFINE_ENUM_CLASS(CodeRange, full, low);

BOOST_DEFINE_ENUM_CLASS(GuardPages, none, after, before);

BOOST_DEFINE_ENUM_CLASS(Primer, none, values, scale, causal, dtype, batch, heads, kv_heads, q_len, kv_len, head_dim,
                        layout, mask, mask_shape, backward, lengths);

BOOST_DEFINE_ENUM_CLASS(Invalid, none, v_longer, v_shorter, k_head_dim, k_batch, zero_k_heads, uneven_groups, k_dtype,
                        mask_size, cache_overflow);

}  // namespace attest
