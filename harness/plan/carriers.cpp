#include "plan/carriers.h"

namespace attest {

std::vector<HeadSizes> rare_sizes() {
  std::vector<HeadSizes> sizes;
  for (int64_t size = 4; size <= 576; size += size < 64 ? 4 : 8) {
    if (std::ranges::count(usual_sizes, HeadSizes{size, size}) == 0) sizes.push_back({size, size});
  }
  return sizes;
}

std::vector<Format> usual_formats() {
  std::vector<Format> formats;
  for (const Descale descale : {Descale::sequence, Descale::head, Descale::tensor}) {
    for (const Quant kv : {Quant::e4m3, Quant::e5m2, Quant::int8, Quant::e4m3fnuz, Quant::e5m2fnuz}) {
      formats.push_back({kv, false, descale});
      if (can_quantise_q(kv)) formats.push_back({kv, true, descale});
    }
  }
  for (const Quant kv : {Quant::e4m3, Quant::int8}) formats.push_back({kv, false, Descale::token});
  formats.insert(formats.end(), {{Quant::q8_0}, {Quant::q4_0}});
  return formats;
}

Alteration setting(Format format) {
  return {{"kv_quant", static_cast<double>(format.kv)},
          {"q_quant", format.with_q ? 1.0 : 0.0},
          {"descale", static_cast<double>(format.descale)}};
}

Alteration setting(DType type, HeadSizes sizes) {
  return {{"dtype", static_cast<double>(type)},
          {"head_dim", static_cast<double>(sizes.qk)},
          {"v_head_dim", static_cast<double>(sizes.v)}};
}

Alteration setting(HeadCounts heads) {
  return {{"q_heads", static_cast<double>(heads.q)}, {"kv_heads", static_cast<double>(heads.kv)}};
}

bool follows_carriers(const std::string& name) {
  const std::optional<size_t> index = find_parameter(name);
  return index &&
         (parameters()[*index].role == Parameter::Role::carrier || contains({"scale", "pool", "out_quant"}, name));
}

bool may_hold_after_a_move(const Condition& condition, const Subject& subject) {
  return may_hold(condition.root(), subject,
                  [&](const std::string& name) { return subject.has(name) && !follows_carriers(name); });
}

bool may_hold_at_some_carriers(const Condition& condition) {
  const auto is_known = [](const std::string& name) {
    return contains({"dtype", "head_dim", "q_heads", "kv_heads"}, name);
  };
  std::vector<HeadSizes> all_sizes = rare_sizes();
  all_sizes.insert(all_sizes.end(), std::begin(usual_sizes), std::end(usual_sizes));
  for (const DType type : usual_types) {
    for (const HeadSizes sizes : all_sizes) {
      for (const HeadCounts heads : usual_heads) {
        const Case c{.q_heads = heads.q, .kv_heads = heads.kv, .head_dim = sizes.qk, .dtype = type};
        if (may_hold(condition.root(), {&c}, is_known)) return true;
      }
    }
  }
  return false;
}

}  // namespace attest
