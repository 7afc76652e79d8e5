#include "model/domain.h"

#include "base/format.h"

namespace attest {

Trait type_trait(DType type) { return {"dtype", name_of(type)}; }

Trait size_trait(DType type, int64_t head_dim, int64_t v_head_dim) {
  return {"head_dim in " + name_of(type),
          head_dim == v_head_dim ? std::to_string(head_dim) : formatted("{}/{}", head_dim, v_head_dim)};
}

Trait heads_trait(int64_t q_heads, int64_t kv_heads) { return {"heads", formatted("{}/{}", q_heads, kv_heads)}; }
Trait page_trait(int64_t page_size) { return {"page_size", std::to_string(page_size)}; }
Trait format_trait(Format format) { return {"codes", format.text()}; }

std::vector<Trait> carriers_of(const Case& c) {
  // Sizes and pages are recorded for one format only, and may differ in the others.
  if (c.is_quantised()) return {format_trait(format_of(c))};
  return {type_trait(c.dtype), size_trait(c.dtype, c.head_dim, c.v_head_dim), heads_trait(c.q_heads, c.kv_heads),
          page_trait(c.page_size), format_trait({})};
}

void Domain::note(const Trait& trait, bool is_taken_now) {
  if (is_taken(trait)) return;
  if (is_taken_now && is_refused(trait)) {
    std::erase(refuses[trait.axis], trait.value);
    if (refuses[trait.axis].empty()) refuses.erase(trait.axis);
  }
  add_unique(is_taken_now ? takes[trait.axis] : refuses[trait.axis], trait.value);
}

bool Domain::refuses_carriers_of(const Case& c) const {
  return std::ranges::any_of(carriers_of(c), [&](const Trait& trait) { return is_refused(trait); });
}

Strings traits_lost(const Domain& before, const Domain& now) {
  constexpr size_t max_listed = 6;
  Strings lost;
  for (auto [axis, values] : before.takes) {
    std::erase_if(values, [&](const std::string& value) { return !now.is_refused({axis, value}); });
    if (values.size() > max_listed) values = {formatted("{} and {} more", values.front(), values.size() - 1)};
    if (values.empty()) continue;
    // The values go before the type of an axis such as "head_dim in bf16".
    Strings phrase = words(axis);
    if (values != Strings{"true"}) phrase.insert(phrase.begin() + 1, joined(values, ", "));
    lost.push_back(joined(phrase, " "));
  }
  return lost;
}

}  // namespace attest
