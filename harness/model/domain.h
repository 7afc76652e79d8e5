#pragma once

#include "base/strings.h"
#include "model/quantisation.h"

namespace attest {

/// One thing that a lane takes or refuses. Its axis is `dtype`, `head_dim in TYPE`, `heads`, `codes`, or another
/// parameter.
struct Trait {
  std::string axis;
  std::string value;
};
Trait type_trait(DType type);
/// Such as 128, or 192/128 where a value has another size.
Trait size_trait(DType type, int64_t head_dim, int64_t v_head_dim);
/// Such as 32/8.
Trait heads_trait(int64_t q_heads, int64_t kv_heads);
Trait page_trait(int64_t page_size);
Trait format_trait(Format format);
std::vector<Trait> carriers_of(const Case& c);

/// What probes found of a lane, as values by axis. What no probe asked is in neither.
struct Domain {
  std::map<std::string, Strings> takes;
  std::map<std::string, Strings> refuses;

  bool operator==(const Domain&) const = default;
  bool empty() const { return takes.empty() && refuses.empty(); }
  /// What is taken in some form counts as taken.
  void note(const Trait& trait, bool is_taken_now);
  bool is_taken(const Trait& trait) const {
    return takes.contains(trait.axis) && contains(takes.at(trait.axis), trait.value);
  }
  bool is_refused(const Trait& trait) const {
    return refuses.contains(trait.axis) && contains(refuses.at(trait.axis), trait.value);
  }
  bool refuses_carriers_of(const Case& c) const;
};

/// What it took before and refuses now, such as "dtype f16" and "head_dim 64, 256 in bf16".
Strings traits_lost(const Domain& before, const Domain& now);

}  // namespace attest
