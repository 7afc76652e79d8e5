#include "triage/neighbours.h"

#include "model/impossible.h"
#include "model/settings.h"

namespace attest {

std::optional<Case> changed(const Case& c, const Alteration& change) {
  Case other = altered(c, change);
  return other == c || why_impossible(other) ? std::nullopt : std::optional(std::move(other));
}

std::vector<Size> sizes_of(const Case& c) {
  const std::pair<bool, Size> all[] = {{!c.is_serving_step(), {"batch", c.batch}},
                                       {c.kv_heads != c.q_heads, {"kv_heads", c.kv_heads}},
                                       {true, {"q_heads", c.q_heads}},
                                       {c.steps.empty() && !c.is_serving_step(), {"q_len", c.q_len}},
                                       {!c.has_cache() && !c.is_serving_step(), {"kv_len", c.kv_len}},
                                       {c.has_cache(), {"start_pos", c.start_pos, 0}},
                                       {c.has_cache(), {"cache_len", c.cache_len}},
                                       {true, {"head_dim", c.head_dim}},
                                       {c.v_head_dim != c.head_dim, {"v_head_dim", c.v_head_dim}},
                                       {c.window_left >= 0, {"window_left", c.window_left, 0}},
                                       {c.window_right >= 0, {"window_right", c.window_right, 0}},
                                       {c.page_size > 0, {"page_size", c.page_size}}};
  std::vector<Size> sizes;
  for (const auto& [applies, size] : all) {
    if (applies) sizes.push_back(size);
  }
  return sizes;
}

Alteration resized(const std::string& name, int64_t value) { return {{name, static_cast<double>(value)}}; }

Alteration resized(const std::string& first, int64_t a, const std::string& second, int64_t b) {
  return {{first, static_cast<double>(a)}, {second, static_cast<double>(b)}};
}

std::vector<const Parameter*> features_of(const Case& c) {
  std::vector<const Parameter*> features;
  for (const Setting& setting : settings_of(c)) {
    const Parameter& parameter = parameters()[setting.parameter];
    if (!contains({"batch", "q_heads", "q_len", "kv_len", "start_pos", "cache_len", "head_dim"}, parameter.name))
      features.push_back(&parameter);
  }
  return features;
}

Alteration without_feature(const Case& c, const std::string& name) {
  Alteration change = {{name, std::nullopt}};
  if (name == "steps" || name == "op") change.merge(resized("q_len", c.q_len));
  if (name == "seqs") {
    change.merge(resized("q_len", c.q_len, "kv_len", c.kv_len));
    change.merge(resized("batch", c.batch));
  }
  if (name == "op") {
    change.merge(resized("kv_len", c.kv_len));
    change["causal"] = static_cast<double>(Causal::bottom_right);
  }
  return change;
}

}  // namespace attest
