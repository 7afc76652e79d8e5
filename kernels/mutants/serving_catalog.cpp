#include "serving.h"

namespace attest::mutants {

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
  return entries;
}

Hello serving_hello(const ServingDesign& design) {
  Hello hello{.facts = cpu_facts(),
              .features = {"packed", "varlen", "paged", "holes", "window", "softcap", "alibi", "sinks", "lse",
                           "block_lists", "guard_pages"},
              .supports = "seqs != '' and dtype != f64"};
  if (design.takes_lists) hello.features.insert(hello.features.end(), {"page_lists", "new_keys"});
  return hello;
}

}  // namespace attest::mutants
