#include "catalog.h"

namespace attest::mutants {
namespace {

std::vector<Entry> sound_designs() {
  return {
      {"tiled", "an online softmax over tiles of 64; each mutant is this with one fault", {}},
      {"math",
       "two passes in float32, rounded once",
       {.two_pass = true, .rounds_weights = false, .delta_from_weights = true}},
      {"rounded_softmax", "two passes, with the normalised weights rounded", {.two_pass = true}},
      {"flash_1", "tiles of 32, normalised after each", {.key_tile = 32, .normalises_tiles = true}},
      {"flash_2",
       "tiles of 128 from last to first, in base 2",
       {.key_tile = 128, .reverse = true, .base_2 = true, .rounds_group_parts = true}},
      {"split_keys", "four key ranges, merged by their maxima", {.key_tile = 16, .splits = 4}},
      {"rounded_sum", "the denominator adds the rounded weights", {.sums_rounded = true}},
      {"lazy_rescale", "rescales only when the maximum grows a lot", {.base_2 = true, .lazy_rescale = true}},
      {"matrix_unit", "sums truncated after each 16 terms", {.truncates_sums = true}},
      {"prescaled_q", "q·scale rounded; declares that class", {.prescales_q = true}},
      {"naive",
       "every intermediate in the storage type; declares stored_scores",
       {.two_pass = true, .delta_from_weights = true, .stores_scores = true}},
      {"stored_gradients",
       "dk and dv summed in the storage type; declares stored_accumulators",
       {.stores_accumulators = true}},
      {"tf32", "operands rounded to 10 bits; declares that class", {.tf32 = true}},
  };
}

bool any(const Operands&) { return true; }
bool many_tiles(const Operands& x) { return x.keys > 64; }
bool key_tail(const Operands& x) { return x.keys % 64 != 0; }
bool causal(const Operands& x) { return x.attributes.causal != Causal::none; }
bool causal_oblong(const Operands& x) { return causal(x) && (x.queries != x.keys || x.q_lens); }
bool scaled(const Operands& x) { return x.attributes.scale.has_value(); }
bool masked(const Operands& x) { return x.mask.has_value(); }
bool additive(const Operands& x) { return x.mask && x.mask->dtype != DType::boolean; }
bool narrow(const Operands& x) { return traits_of(x.q.dtype).is_narrow(); }
bool backward(const Operands& x) { return x.grad_out.has_value(); }
bool dropout(const Operands& x) { return x.attributes.dropout > 0; }
bool capped(const Operands& x) { return x.attributes.softcap > 0; }
bool cached(const Operands& x) { return x.attributes.start_pos.has_value(); }
template <class Test>
bool any_input(const Operands& x, Test test) {
  return test(x.q) || test(x.k) || test(x.v);
}

}  // namespace

std::vector<Entry> catalog() {
  using enum Fault;
  using X = const Operands&;
  std::vector<Entry> entries = sound_designs();
  const auto add = [&](Fault fault, const char* name, const char* description, bool (*in_reach)(X)) {
    const bool split = fault == splits_averaged || fault == sinks_per_split;
    entries.push_back({name, description, {.splits = split ? 4 : 1, .fault = fault}, in_reach});
  };
#define MUTANT(fault, ...) add(fault, #fault, __VA_ARGS__)
  MUTANT(key_tail_dropped, "the last, partial key tile is skipped", [](X x) { return many_tiles(x) && key_tail(x); });
  MUTANT(padded_keys_counted, "padding in the last key tile joins the softmax", key_tail);
  MUTANT(query_tail_unwritten, "the last, partial query tile is not written",
         [](X x) { return x.queries > 32 && x.queries % 32 != 0; });
  MUTANT(head_tail_dropped, "q·k stops at the last multiple of 8", [](X x) { return x.q.shape[3] % 8 != 0; });
  MUTANT(head_size_capped, "q·k stops after 256 columns", [](X x) { return x.q.shape[3] > 256; });
  MUTANT(long_keys_capped, "keys after the first 4,096 are ignored", [](X x) { return x.keys > 4096; });
  MUTANT(output_not_rescaled, "the output is not rescaled at a new maximum", many_tiles);
  MUTANT(sum_not_rescaled, "the denominator is not rescaled at a new maximum", many_tiles);
  MUTANT(no_maximum, "no maximum is taken off the scores", any);
  MUTANT(maximum_starts_at_zero, "the running maximum starts at 0", any);
  MUTANT(finite_minus_infinity, "hidden keys score -50,000", [](X x) { return masked(x) || causal(x); });
  MUTANT(splits_averaged, "key ranges are merged without their maxima", many_tiles);
  MUTANT(causal_leak, "a query sees one key too many", causal);
  MUTANT(causal_hides_diagonal, "a query at a tile's first key does not see it",
         [](X x) { return causal(x) && many_tiles(x); });
  MUTANT(always_top_left, "bottom-right causal is computed as top-left", causal_oblong);
  MUTANT(always_bottom_right, "top-left causal is computed as bottom-right", causal_oblong);
  MUTANT(diagonal_tile_skipped, "the last key tile is chosen by the query tile's first row",
         [](X x) { return causal_oblong(x) && many_tiles(x); });
  MUTANT(groups_interleaved, "the KV head is head % kv_heads",
         [](X x) { return x.kv_heads > 1 && x.kv_heads < x.heads; });
  MUTANT(scale_ignored, "the default scale is always used", scaled);
  MUTANT(zero_scale_is_default, "a scale of 0 means the default", scaled);
  MUTANT(masked_before_scale, "hidden keys are set to -inf before the scale", scaled);
  MUTANT(scale_from_value_size, "the default scale follows V's size", [](X x) { return x.q.shape[3] != x.v.shape[3]; });
  MUTANT(scale_in_16_bits, "the scale is passed as float16", [](X x) { return scaled(x) || x.q.shape[3] != 64; });
  MUTANT(mask_scaled, "the mask is added before the scale", additive);
  MUTANT(empty_row_nan, "a row with no visible key gives NaN",
         [](X x) { return masked(x) || causal_oblong(x) || x.keys == 0; });
  MUTANT(masked_first_tile_nan, "a wholly hidden first tile gives NaN", [](X x) { return masked(x) && many_tiles(x); });
  MUTANT(stops_at_masked_tile, "a hidden tile after a visible one ends the row",
         [](X x) { return masked(x) && many_tiles(x); });
  MUTANT(decode_mask_by_group, "a long GQA decode reads the mask of each group's first head",
         [](X x) { return masked(x) && x.queries == 1 && x.keys > 256 && x.kv_heads < x.heads; });
  MUTANT(mask_batch_ignored, "a mask that is shared by heads is read from batch 0",
         [](X x) { return masked(x) && x.batch > 1; });
  MUTANT(mask_rows_dense, "the mask's row stride is taken to be kv_len",
         [](X x) { return masked(x) && x.mask->strides[2] > x.keys; });
  MUTANT(mask_in_query_type, "a wider mask is rounded to the query's type",
         [](X x) { return additive(x) && x.mask->dtype != x.q.dtype; });
  MUTANT(v_with_k_strides, "V is read with K's strides",
         [](X x) { return x.k.shape == x.v.shape && x.k.strides != x.v.strides; });
  MUTANT(inner_stride_ignored, "the last stride is taken to be 1",
         [](X x) { return any_input(x, [](const View& t) { return t.strides[3] > 1; }); });
  MUTANT(offset_rounded_down, "addresses are rounded down to 16 bytes",
         [](X x) { return any_input(x, [](const View& t) { return t.misalignment() != 0; }); });
  MUTANT(zero_stride_is_dense, "a batch stride of 0 means not given",
         [](X x) { return any_input(x, [](const View& t) { return t.strides[0] == 0; }); });
  MUTANT(grad_out_dense, "the output's gradient is read with the output's strides", backward);
  MUTANT(out_dense, "the output's row stride is ignored", [](X x) { return x.out.strides[2] > x.out.shape[3]; });
  MUTANT(scores_in_16_bits, "scores pass through the storage type", narrow);
  MUTANT(sum_in_16_bits, "the denominator is kept in the storage type", [](X x) { return narrow(x) && many_tiles(x); });
  MUTANT(output_in_16_bits, "the running output is kept in the storage type",
         [](X x) { return narrow(x) && many_tiles(x); });
  MUTANT(undeclared_tf32, "float32 products use TF32", [](X x) { return !narrow(x); });
  MUTANT(output_truncated, "the output is truncated, not rounded", narrow);
  MUTANT(bf16_through_f16, "bfloat16 V passes through float16", [](X x) { return x.q.dtype == DType::bf16; });
  MUTANT(nan_swallowed, "a row whose sum is not above 0 gives 0", any);
  MUTANT(writes_past_end, "rows are stored 8 elements at a time", [](X x) { return x.out.shape[3] % 8 != 0; });
  MUTANT(q_scaled_in_place, "an explicit scale is folded into the caller's q", scaled);
  MUTANT(stale_tile_race, "one call in 8 reads the previous V tile for a row", [](X x) { return x.keys > 256; });
  MUTANT(stale_plan, "the last call's scale is reused if the shapes are equal", any);
  MUTANT(longer_v_accepted, "V may be longer than K", [](X x) { return x.v.shape[2] != x.k.shape[2]; });
  MUTANT(divides_by_empty, "an empty batch divides by zero", [](X x) { return x.batch == 0; });
  MUTANT(dk_unscaled, "dk uses the default scale", [](X x) { return backward(x) && scaled(x); });
  MUTANT(group_overwritten, "dk and dv keep only a group's last head",
         [](X x) { return backward(x) && x.kv_heads < x.heads; });
  MUTANT(delta_omitted, "δ covers only the first 64 columns", [](X x) { return backward(x) && x.out.shape[3] > 64; });
  MUTANT(backward_not_causal, "backward is always top-left", [](X x) { return backward(x) && causal_oblong(x); });
  MUTANT(backward_query_tail_dropped, "the partial query tile adds nothing to dk and dv",
         [](X x) { return backward(x) && x.queries > 32; });
  MUTANT(dv_needs_dk, "dv is computed only if k needs a gradient", [](X x) { return x.dv && !x.dk; });
  MUTANT(mask_grad_overwritten, "a broadcast mask's gradient is stored, not added",
         [](X x) { return x.dmask.has_value(); });
  MUTANT(zero_bias_has_no_grad, "a mask entry of 0 gets no gradient", [](X x) { return x.dmask.has_value(); });
  MUTANT(grad_through_f16, "the output's bfloat16 gradient passes through float16",
         [](X x) { return backward(x) && x.q.dtype == DType::bf16; });
  MUTANT(softcap_slope_omitted, "backward leaves out the softcap's derivative",
         [](X x) { return backward(x) && capped(x); });
  MUTANT(backward_redraws_dropout, "backward draws another dropout mask",
         [](X x) { return backward(x) && dropout(x); });
  MUTANT(dropout_shared_by_heads, "all heads have one dropout mask", dropout);
  MUTANT(dropout_ignores_seed, "every call has one dropout mask", dropout);
  MUTANT(dropout_unscaled, "kept weights are not scaled up", dropout);
  MUTANT(dropout_rate_low, "the dropout rate is 10% low", dropout);
  MUTANT(window_too_wide, "the window has one key too many", [](X x) { return x.attributes.window_left.has_value(); });
  MUTANT(softcap_after_mask, "the softcap is applied after the mask", [](X x) { return capped(x) && masked(x); });
  MUTANT(alibi_by_kv_head, "the ALiBi slope is that of the KV head", [](X x) { return x.slopes.has_value(); });
  MUTANT(sinks_per_split, "each key range adds the sink", [](X x) { return x.sinks.has_value(); });
  MUTANT(varlen_reads_padding, "a sequence's length is rounded up to 8", [](X x) { return x.q_lens.has_value(); });
  MUTANT(pages_assumed_adjacent, "the block table is read once per key tile",
         [](X x) { return x.block_table.has_value(); });
  MUTANT(lse_in_base_2, "the log-sum-exp is in base 2", [](X x) { return x.lse.has_value(); });
  MUTANT(cache_written_at_zero, "new tokens go to the start of the cache", cached);
  MUTANT(cache_tile_overrun, "the cache is cleared up to a multiple of 8 rows", cached);
  MUTANT(cache_row_too_many, "decoding reads one row past the last token", cached);
  MUTANT(caches_swapped, "K goes to the V cache, and V to the K cache", cached);
#undef MUTANT
  return entries;
}

}  // namespace attest::mutants
