#include "model/trigger.h"

#include "model/convention.h"

namespace attest {
namespace {

using C = const Case&;

bool has_layout(const Case& c) {
  return std::ranges::any_of(std::array{c.q_layout, c.k_layout, c.v_layout},
                             [](Layout each) { return each != Layout::contiguous; });
}

bool has_alias(const Case& c) {
  return std::ranges::any_of(std::array{c.q_alias, c.k_alias, c.v_alias},
                             [](Alias each) { return each != Alias::none; });
}

bool is_about_empty_rows(const Case& c) {
  if (c.is_serving_step() && std::ranges::any_of(c.seqs.all(), [](Lengths each) { return each.queries > each.keys; }))
    return true;
  return (c.masks_whole_rows() && c.mask_fill == MaskFill::minus_infinity) ||
         (c.q_len > c.kv_len && (c.causal == Causal::bottom_right || c.kv_len == 0));
}

constexpr TriggerKind kinds[] = {
    {"tile_tails", [](C c) { return c.kv_len > 64 && c.kv_len % 16 != 0; }},
    {"long_keys", [](C c) { return c.kv_len > 1024; }},
    {"long_queries", [](C c) { return c.q_len > 1024; }},
    {"decode", [](C c) { return c.q_len == 1 && c.kv_len > 1; }},
    {"batches", [](C c) { return c.batch > 1; }},
    {"causal", [](C c) { return c.causal != Causal::none; }},
    {"bottom_right", [](C c) { return c.causal == Causal::bottom_right && c.q_len > 1 && c.q_len != c.kv_len; }},
    {"gqa", [](C c) { return c.group() > 1; }},
    {"scales", [](C c) { return c.scale > 0 && c.scale != c.default_scale(); }},
    {"value_sizes", [](C c) { return c.v_head_dim != c.head_dim; }},
    {"masks", [](C c) { return c.mask != Mask::none; }},
    {"layouts", has_layout},
    {"shared_memory", has_alias},
    {"ranks", [](C c) { return c.rank != 4; }},
    {"magnitudes", [](C c) { return c.q_exp != 0 || c.k_exp != 0 || c.v_exp != 0; }},
    {"backward", [](C c) { return c.backward; }},
    {"dropout", [](C c) { return c.dropout > 0; }},
    {"windows", [](C c) { return c.has_window(); }},
    {"softcap", [](C c) { return c.softcap > 0; }},
    {"alibi", [](C c) { return c.alibi; }},
    {"sinks", [](C c) { return c.sinks; }},
    {"lse", [](C c) { return c.lse; }},
    {"ragged", [](C c) { return c.varlen; }},
    {"paged", [](C c) { return c.page_size > 0; }},
    {"serving_steps", [](C c) { return c.is_serving_step(); }},
    {"unused_nan", [](C c) { return c.unused == Unused::nan; }},
    {"high_page_ids", [](C c) { return c.page_ids != PageIds::low; }},
    {"quantised_caches", [](C c) { return c.is_quantised(); }},
    {"quantised_q", [](C c) { return c.q_quant; }},
    {"quantised_output", [](C c) { return c.out_quant; }},
    {"block_lists", [](C c) { return c.sparse_block > 0; }},
    {"guard_pages", [](C c) { return c.guard_pages != GuardPages::none; }},
    {"kv_cache", [](C c) { return c.has_cache(); }},
    {"repeats", [](C c) { return c.repeats > 1; }},
    {"stale_plans", [](C c) { return c.primed_by != Primer::none; }},
    {"cuda_graphs", [](C c) { return c.cuda_graph; }},
    {"empty_rows", is_about_empty_rows},
    {"nonfinite_inputs", [](C c) { return c.special != Special::none; }},
    {"nonpositive_scale", [](C c) { return c.scale <= 0; }},
    {"zero_sizes", has_zero_size, true},
    {"invalid_calls", [](C c) { return c.invalid != Invalid::none; }, true},
};

}  // namespace

std::span<const TriggerKind> trigger_kinds() { return kinds; }

}  // namespace attest
