#pragma once

#include "sdk/step.h"

// A kernel for packed and paged steps, in FlashAttention's vocabulary.
namespace attest::mutants {

/// serving_catalog.cpp says what each one does.
enum class Slip {
  sound,
  // Lengths
  diagonal_from_longest,
  keys_from_longest,
  chunk_forgets_context,
  drafts_see_each_other,
  idle_entry_ends_step,
  sequences_capped,
  spare_rows_join_last,
  query_tile_overruns,
  no_keys_nan,
  decodes_by_count,
  stale_lengths,
  // Pages
  table_stride_from_longest,
  page_ids_in_16_bits,
  offsets_in_32_bits,
  page_size_as_mask,
  page_read_once_a_tile,
  full_last_page_empty,
  page_zero_is_null,
  shared_page_used_once,
  pages_taken_as_dense,
  heads_taken_as_dense,
  queries_taken_as_dense,
  latent_rows_of_value_size,
  // Memory that belongs to no sequence
  tail_values_times_zero,
  tail_keys_plus_infinity,
  tail_joins_maximum,
  freed_pages_times_zero,
  // Features in one phase
  decode_lacks_softcap,
  decode_lacks_window,
  window_from_last_query,
  alibi_without_context,
  wide_group_wraps,
  // Lists of blocks
  lists_of_first_head,
  lists_of_first_query,
  list_padding_is_block_zero,
  lists_taken_as_sorted,
  // Reads that change no value
  last_tile_read_whole,
  table_read_ahead,
  // Scales
  k_scale_of_first_head,
  v_scale_of_first_sequence,
  q_scale_by_query_head,
  scales_transposed,
  scales_swapped,
  scales_as_powers_of_two,
  k_scale_after_softcap,
  sink_gets_k_scale,
  split_applies_v_scale_twice,
  // Codes
  subnormal_codes_flushed,
  top_binade_is_nan,
  fnuz_read_as_fn,
  e5m2_read_as_e4m3,
  int8_read_unsigned,
  // Products in 8 bits
  weights_not_lifted,
  lift_saturates,
  weights_truncated_to_8_bits,
  lse_keeps_lift,
  sink_not_lifted,
  undeclared_fp8_q,
  undeclared_fp8_weights,
  // Split keys
  sink_in_each_split,
  empty_split_nan,
  split_remainder_dropped,
  lse_of_last_split,
};

/// Every combination with no slip is sound.
struct ServingDesign {
  int64_t key_tile = 32;
  int64_t splits = 1;               ///< Key ranges that are reduced apart, then merged.
  bool splits_few_decodes = false;  ///< Only a small step of decodes is split, so bits depend on the neighbours.
  bool takes_lists = false;         ///< Lists of pages in place of a table, and the new keys apart.
  bool rounds_weights = true;
  bool takes_codes = false;   ///< It takes quantised steps, and no others.
  bool widens_codes = false;  ///< Scales are applied as the codes are loaded, and the result is rounded.
  bool folds_into_q = false;  ///< q is multiplied by the scales of q and k, and rounded.
  bool is_all_8_bit = false;  ///< It rounds a 16-bit q and its weights to the cache's type too.
  bool lifts_to_top = false;  ///< 8-bit weights are lifted by the largest code, not by a power of two.
  Slip slip = Slip::sound;
};

struct ServingEntry {
  std::string name;
  std::string description;
  ServingDesign design;
};

/// The sound designs, then the mutants.
std::vector<ServingEntry> serving_catalog();

Hello serving_hello(const ServingDesign& design);
/// The step as the kernel understands its lengths and strides.
ServingStep misread_step(Task& task, Slip slip);
void serve_step(const ServingDesign& design, Task& task);

}  // namespace attest::mutants
