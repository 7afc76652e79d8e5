#include "call/features.h"

#include "base/format.h"
#include "inputs/geometry.h"
#include "model/parameter.h"

namespace attest {

Strings needs_explicit_mask(const Case& c, const Strings& features) {
  Strings lacking;
  if (c.causal == Causal::bottom_right) lacking.emplace_back("bottom_right");
  if (c.causal != Causal::none && c.mask != Mask::none) lacking.emplace_back("causal_with_mask");
  if (c.has_window()) lacking.emplace_back("window");
  std::erase_if(lacking, [&](const std::string& feature) { return contains(features, feature); });
  return lacking;
}

std::string why_not_taken(const Case& c, const Hello& hello) {
  for (const DType type : {c.dtype, c.mask_dtype}) {
    if (!contains(hello.dtypes, name_of(type))) return formatted("the backend lacks the type {}", name_of(type));
  }
  const Strings& features = hello.features;
  const auto lack = [](const std::string& feature) { return formatted("the backend lacks the feature '{}'", feature); };
  for (const Parameter& parameter : parameters()) {
    const std::string& feature = parameter.worker_feature;
    if (!feature.empty() && parameter.is_set_in(c) && !contains(features, feature)) return lack(feature);
  }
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
