#include "serving.h"

namespace attest::mutants {
namespace {

std::vector<ServingEntry> quantised_catalog() {
  std::vector<ServingEntry> entries = {
      {"quantised_folded",
       "scales folded into the scores and the output, and 8-bit weights lifted by 256; each quantised mutant is this "
       "with one slip",
       {}},
      {"quantised_lift_448", "tiles of 128, with 8-bit weights lifted by 448", {.key_tile = 128, .lifts_to_top = true}},
      {"quantised_widened",
       "the cache is scaled and widened to the output's type as it is loaded",
       {.widens_codes = true}},
      {"quantised_in_q", "k's scale is folded into q, which is rounded", {.folds_into_q = true}},
      {"quantised_split", "every sequence in 4 key ranges", {.splits = 4}},
      {"quantised_products",
       "a 16-bit q and its weights are rounded to 8 bits; declares those classes",
       {.is_all_8_bit = true}},
  };
  const auto add = [&](Slip slip, const char* name, const char* description, int64_t splits = 1) {
    entries.push_back({name, description, {.splits = splits, .splits_few_decodes = true, .slip = slip}});
  };
#define MUTANT(slip, ...) add(Slip::slip, #slip, __VA_ARGS__)
  MUTANT(k_scale_of_first_head, "every head has the first one's scale for k");
  MUTANT(v_scale_of_first_sequence, "every sequence has the first one's scale for v");
  MUTANT(q_scale_by_query_head, "q's scale is looked up by the query head");
  MUTANT(scales_transposed, "the scales are read as [Hkv,B]");
  MUTANT(scales_swapped, "k has the scale of v, and v that of k");
  MUTANT(scales_as_powers_of_two, "scales are rounded to powers of two");
  MUTANT(k_scale_after_softcap, "the scores are capped before they are scaled");
  MUTANT(sink_gets_k_scale, "the sink is scaled like a score");
  MUTANT(split_applies_v_scale_twice, "the merge of a split decode applies v's scale again", 4);
  MUTANT(subnormal_codes_flushed, "subnormal codes are read as 0");
  MUTANT(top_binade_is_nan, "e4m3's highest exponent is read as in IEEE 754");
  MUTANT(fnuz_read_as_fn, "e4m3fnuz is read as e4m3");
  MUTANT(e5m2_read_as_e4m3, "e5m2 is read as e4m3");
  MUTANT(int8_read_unsigned, "int8 is read without its sign");
  MUTANT(weights_not_lifted, "weights are rounded to 8 bits as they are, so small ones vanish");
  MUTANT(lift_saturates, "weights are lifted by 512, past the largest code");
  MUTANT(weights_truncated_to_8_bits, "8-bit weights are rounded toward zero");
  MUTANT(lse_keeps_lift, "the log-sum-exp includes the weights' lift");
  MUTANT(sink_not_lifted, "the sink joins a lifted sum as it is");
  MUTANT(undeclared_fp8_q, "a 16-bit q is rounded to 8 bits");
  MUTANT(undeclared_fp8_weights, "the weights of a 16-bit q are rounded to 8 bits");
#undef MUTANT
  for (ServingEntry& entry : entries) entry.design.takes_codes = true;
  return entries;
}

}  // namespace

std::vector<ServingEntry> serving_catalog() {
  std::vector<ServingEntry> entries = {
      {"serving_tiled", "packed and paged steps in tiles of 32; each serving mutant is this with one slip", {}},
      {"serving_wide", "tiles of 256, with weights in float32", {.key_tile = 256, .rounds_weights = false}},
      {"serving_split", "every sequence in 4 key ranges", {.splits = 4}},
      {"serving_split_decodes",
       "a few decodes in 16 key ranges",
       {.key_tile = 16, .splits = 16, .splits_few_decodes = true}},
      {"serving_lists", "lists of pages, and the new keys apart", {.key_tile = 64, .takes_lists = true}},
  };
  const auto add = [&](Slip slip, const char* name, const char* description, int64_t splits = 1) {
    entries.push_back({name, description, {.splits = splits, .slip = slip}});
  };
#define MUTANT(slip, ...) add(Slip::slip, #slip, __VA_ARGS__)
  MUTANT(diagonal_from_longest, "the causal diagonal counts from max_seqlen_q");
  MUTANT(keys_from_longest, "every sequence has max_seqlen_k keys");
  MUTANT(chunk_forgets_context, "a chunk's causal mask starts at its context's first key");
  MUTANT(drafts_see_each_other, "up to 8 queries are taken for decodes, with no causal mask");
  MUTANT(idle_entry_ends_step, "an entry with no query ends the batch");
  MUTANT(sequences_capped, "sequences after the first 256 are left out");
  MUTANT(spare_rows_join_last, "the last sequence's queries run to the end of q");
  MUTANT(query_tile_overruns, "a query tile's padding is written to the next sequence");
  MUTANT(no_keys_nan, "a sequence with no key gives NaN");
  MUTANT(decodes_by_count, "as many tokens as sequences are taken for one each");
  MUTANT(stale_lengths, "the last step's lengths are reused if its sizes are equal");
  MUTANT(table_stride_from_longest, "the table's row stride follows from max_seqlen_k");
  MUTANT(page_ids_in_16_bits, "page ids are cut to 16 bits");
  MUTANT(offsets_in_32_bits, "a page's offset is cut to 31 bits");
  MUTANT(page_size_as_mask, "the slot in a page is found with a bit mask");
  MUTANT(page_read_once_a_tile, "the table is read once for 32 keys");
  MUTANT(full_last_page_empty, "a last page that is full counts as empty");
  MUTANT(page_zero_is_null, "page 0 is taken for padding");
  MUTANT(shared_page_used_once, "a page that an earlier sequence used is skipped");
  MUTANT(pages_taken_as_dense, "the pool's page stride is ignored");
  MUTANT(heads_taken_as_dense, "the strides within a page are ignored");
  MUTANT(queries_taken_as_dense, "q's token stride is ignored");
  MUTANT(latent_rows_of_value_size, "v's rows are taken to be as long as a value");
  MUTANT(tail_values_times_zero, "the values in the last page's tail get a weight of 0");
  MUTANT(tail_keys_plus_infinity, "the keys in the last page's tail get -inf added");
  MUTANT(tail_joins_maximum, "the keys in the last page's tail count toward the maximum");
  MUTANT(freed_pages_times_zero, "the values behind the window get a weight of 0");
  MUTANT(decode_lacks_softcap, "decodes have no softcap");
  MUTANT(decode_lacks_window, "decodes have no window");
  MUTANT(window_from_last_query, "a chunk's first key tile is chosen by its last query");
  MUTANT(alibi_without_context, "ALiBi counts from the query's place in its chunk");
  MUTANT(wide_group_wraps, "a decode serves 8 heads of a group at most");
  MUTANT(lists_of_first_head, "every KV head has the first one's list of blocks");
  MUTANT(lists_of_first_query, "the queries of a tile have the first one's list of blocks");
  MUTANT(list_padding_is_block_zero, "a list's -1 is clamped to block 0");
  MUTANT(lists_taken_as_sorted, "a list ends at the query's own block");
  MUTANT(last_tile_read_whole, "packed keys are read to the end of their tile, and the rest is dropped");
  MUTANT(table_read_ahead, "the table's next entry is read early, even after the last one");
  MUTANT(sink_in_each_split, "each split adds the sink", 4);
  MUTANT(empty_split_nan, "a split with no visible key gives NaN", 4);
  MUTANT(split_remainder_dropped, "the tiles that do not divide among the splits are left out", 4);
  MUTANT(lse_of_last_split, "the log-sum-exp is that of the last split", 4);
#undef MUTANT
  std::ranges::move(quantised_catalog(), std::back_inserter(entries));
  return entries;
}

Hello serving_hello(const ServingDesign& design) {
  Hello hello{.facts = cpu_facts(),
              .features = {"packed", "varlen", "paged", "holes", "window", "softcap", "alibi", "sinks", "lse",
                           "block_lists", "guard_pages"},
              .supports = "seqs != '' and dtype != f64"};
  if (design.takes_lists) hello.features.insert(hello.features.end(), {"page_lists", "new_keys"});
  if (design.takes_codes) {
    hello.features.insert(hello.features.end(), {"descale", "q_descale"});
    hello.dtypes = {"f32", "f16", "bf16", "e4m3", "e5m2", "e4m3fnuz", "e5m2fnuz", "i8"};
    hello.supports += " and kv_quant != none";
  }
  if (design.is_all_8_bit) hello.precision = {"requantised_q", "fp8_weights"};
  return hello;
}

}  // namespace attest::mutants
