#include "call/features.h"

#include "base/format.h"
#include "inputs/geometry.h"
#include "model/parameter.h"
#include "model/quantisation.h"

namespace attest {

namespace {

// Kernels of that kind take for granted that a token's heads are dense, and engines pass nothing else.
bool has_engine_layouts(const Case& c) {
  const auto is_usual = [](Layout each) { return each == Layout::contiguous || each == Layout::bshd; };
  const auto is_usual_or_fused = [&](Layout each) { return is_usual(each) || each == Layout::packed; };
  return std::ranges::all_of(std::array{c.q_layout, c.k_layout, c.v_layout}, is_usual_or_fused) &&
         is_usual(c.grad_layout) && is_usual(c.out_layout) &&
         std::ranges::count(std::array{c.q_alias, c.k_alias, c.v_alias, c.grad_alias}, Alias::none) == 4;
}

std::string beyond_flash_vocabulary(const Case& c, const Strings& features) {
  const auto any_sequence = [&](auto holds) { return std::ranges::any_of(all_lengths(c), holds); };
  if (c.mask != Mask::none) return "explicit mask";
  if (c.q_quant && c.dtype != DType::bf16) return "output but bf16 for a quantised q";
  if (has_block_scales(c.kv_quant)) return "scales for blocks";
  if (c.invalid != Invalid::none) return "invalid call";
  if (c.rank != 4 || c.dropout > 0) return "dropout, and no other rank";
  if (c.has_cache() && !contains(features, "kv_cache")) return "cache to append to";
  if (c.has_window() && !contains(features, "window")) return "window here";
  if (!has_engine_layouts(c)) return "such layout";
  if (c.causal == Causal::top_left && any_sequence([](Lengths each) { return each.queries != each.keys; }))
    return "causal mask at the top left";
  if (!contains(features, "packed") && any_sequence([&](Lengths each) { return each.queries != c.q_len; }))
    return "ragged queries without cu_seqlens_q";
  if (gets_new_keys_apart(c, features) && any_sequence([](Lengths each) { return each.queries > each.keys; }))
    return "query without a new key";
  return "";
}

}  // namespace

bool gets_new_keys_apart(const Case& c, const Strings& features) {
  return contains(features, "new_keys") && c.page_size > 0 &&
         std::ranges::any_of(all_lengths(c), [](Lengths each) { return each.queries != 1; });
}

Strings needs_explicit_mask(const Case& c, const Strings& features) {
  Strings lacking;
  if (c.causal == Causal::bottom_right) lacking.emplace_back("bottom_right");
  if (c.causal != Causal::none && c.mask != Mask::none) lacking.emplace_back("causal_with_mask");
  if (c.has_window()) lacking.emplace_back("window");
  std::erase_if(lacking, [&](const std::string& feature) { return contains(features, feature); });
  return lacking;
}

std::string why_not_taken(const Case& c, const Hello& hello) {
  const Strings& features = hello.features;
  const auto lack = [](const std::string& feature) { return formatted("the backend lacks the feature '{}'", feature); };
  if (c.cuda_graph && hello.facts.platform == "cpu") return "a CUDA graph needs a GPU";
  if (c.is_quantised() && !contains(features, "descale")) return lack("descale");
  for (const DType type : {c.dtype, c.mask_dtype, cache_type(c)}) {
    if (!contains(hello.dtypes, name_of(type))) return formatted("the backend lacks the type {}", name_of(type));
  }
  for (const Parameter& parameter : parameters()) {
    const std::string& feature = parameter.worker_feature;
    if (!feature.empty() && parameter.is_set_in(c) && !contains(features, feature)) return lack(feature);
  }
  if (has_block_scales(c.kv_quant) && !contains(features, "block_scales")) return lack("block_scales");
  if (c.descale == Descale::token && !contains(features, "token_scales")) return lack("token_scales");
  if (c.descale == Descale::token && (c.page_size == 0 || gets_new_keys_apart(c, features)))
    return "scales for each token come only in pages";
  const bool is_only_packed = c.sparse_block > 0 || c.out_quant || c.descale == Descale::token;
  if (is_only_packed && !contains(features, "packed")) return lack("packed");
  if (contains(features, "packed") || contains(features, "tokens_first")) {
    const std::string lacking = beyond_flash_vocabulary(c, features);
    return lacking.empty() ? "" : "FlashAttention's vocabulary has no " + lacking;
  }
  if (c.rank != 4 && contains(features, "bshd")) return "[B,S,H,D] has no other rank";
  if (c.invalid == Invalid::cache_overflow && !contains(features, "kv_cache")) return lack("kv_cache");
  if (needs_explicit_mask(c, features).empty()) return "";
  const Index own = c.mask_expanded ? score_shape(c) : mask_shape(c);
  if (c.mask_grad && (own[2] != c.q_len || own[3] != c.kv_len || c.varlen))
    return "an explicit mask cannot give a broadcast mask's gradient";
  if (c.alibi && c.causal == Causal::top_left && (c.q_len != c.kv_len || c.varlen))
    return "an explicit mask cannot align ALiBi at the top left";
  return "";
}

}  // namespace attest
