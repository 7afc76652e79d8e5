#include "triage/neighbours.h"

#include "model/impossible.h"
#include "model/settings.h"

namespace attest {
namespace {

// The longest sequence gets that length, and no other is longer.
std::vector<Lengths> with_longest(std::vector<Lengths> all, int64_t Lengths::* side, int64_t length) {
  (*std::ranges::max_element(all, {}, side)).*side = length;
  for (Lengths& each : all) each.*side = std::min(each.*side, length);
  return all;
}

Case resized_step(const Case& c, const std::string& name, int64_t size) {
  std::vector<Lengths> all = c.seqs.all();
  if (name == "batch")
    all.resize(std::max<int64_t>(size, 1), Lengths(all.back()));
  else
    all = with_longest(all, name == "q_len" ? &Lengths::queries : &Lengths::keys, size);
  return altered(c, {{"seqs", Sequences(all).text()}});
}

}  // namespace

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

Case with_value(const Case& c, const std::string& name, const Value& value) {
  const auto size = [&] { return static_cast<int64_t>(std::get<double>(value)); };
  if (c.is_serving_step() && contains({"batch", "q_len", "kv_len"}, name)) return resized_step(c, name, size());
  if (!c.has_cache() || !contains({"start_pos", "q_len", "kv_len"}, name)) return altered(c, {{name, value}});
  Case other = altered(
      c, name == "kv_len" ? resized("start_pos", std::max<int64_t>(size() - c.q_len, 0)) : resized(name, size()));
  other.cache_len = std::max(other.cache_len, other.kv_len);
  return other;
}

Value value_in(const Case& c, const std::string& name) { return parameters()[*find_parameter(name)].get(c); }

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
