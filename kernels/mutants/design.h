#pragma once

#include <cstdint>

namespace attest::mutants {

/// catalog.cpp says what each one does.
enum class Fault {
  none,
  // Tiles
  key_tail_dropped,
  padded_keys_counted,
  query_tail_unwritten,
  head_tail_dropped,
  head_size_capped,
  long_keys_capped,
  // The online softmax
  output_not_rescaled,
  sum_not_rescaled,
  no_maximum,
  maximum_starts_at_zero,
  finite_minus_infinity,
  splits_averaged,
  // Causality and heads
  causal_leak,
  causal_hides_diagonal,
  always_top_left,
  always_bottom_right,
  diagonal_tile_skipped,
  groups_interleaved,
  // Scale
  scale_ignored,
  zero_scale_is_default,
  masked_before_scale,
  scale_from_value_size,
  scale_in_16_bits,
  // Masks
  mask_scaled,
  empty_row_nan,
  masked_first_tile_nan,
  stops_at_masked_tile,
  mask_batch_ignored,
  decode_mask_by_group,
  mask_rows_dense,
  mask_in_query_type,
  // Strides
  v_with_k_strides,
  inner_stride_ignored,
  offset_rounded_down,
  zero_stride_is_dense,
  grad_out_dense,
  out_dense,
  // Precision and range
  scores_in_16_bits,
  sum_in_16_bits,
  output_in_16_bits,
  undeclared_tf32,
  output_truncated,
  bf16_through_f16,
  nan_swallowed,
  // Side effects and validation
  writes_past_end,
  q_scaled_in_place,
  stale_tile_race,
  stale_plan,
  longer_v_accepted,
  divides_by_empty,
  // Backward
  dk_unscaled,
  group_overwritten,
  delta_omitted,
  backward_not_causal,
  backward_query_tail_dropped,
  dv_needs_dk,
  mask_grad_overwritten,
  zero_bias_has_no_grad,
  grad_through_f16,
  softcap_slope_omitted,
  backward_redraws_dropout,
  // Features
  dropout_shared_by_heads,
  dropout_ignores_seed,
  dropout_unscaled,
  dropout_rate_low,
  window_too_wide,
  softcap_after_mask,
  alibi_by_kv_head,
  sinks_per_split,
  varlen_reads_padding,
  pages_assumed_adjacent,
  lse_in_base_2,
  // KV cache
  cache_written_at_zero,
  cache_tile_overrun,
  cache_row_too_many,
  caches_swapped,
};

/// How a kernel orders and rounds its work. Every combination with no fault is sound.
struct Design {
  int64_t key_tile = 64;
  int64_t query_tile = 32;
  int64_t splits = 1;               ///< Key ranges that are reduced apart, then merged.
  bool reverse = false;             ///< Key tiles from last to first.
  bool two_pass = false;            ///< Normalises the weights before the product with V.
  bool base_2 = false;              ///< exp2 of scaled scores.
  bool rounds_weights = true;       ///< P and dS go to the storage type before a product.
  bool sums_rounded = false;        ///< The denominator adds the rounded weights.
  bool normalises_tiles = false;    ///< Keeps the output normalised after each tile.
  bool lazy_rescale = false;        ///< Keeps an old maximum until it is exceeded by a factor of 256.
  bool truncates_sums = false;      ///< As matrix units do, after each 16 terms.
  bool delta_from_weights = false;  ///< δ as Σ p·dP, not Σ dO·out.
  bool rounds_group_parts = false;  ///< Each query head's dk and dv are rounded before they are added.

  // These need a precision class.
  bool prescales_q = false;
  bool stores_scores = false;
  bool stores_accumulators = false;
  bool tf32 = false;

  Fault fault = Fault::none;
};

}  // namespace attest::mutants
