#pragma once

#include "model/parameter.h"
#include "model/settings.h"

// Cases that differ from a case in a parameter or two.
namespace attest {

/// Empty if that is impossible, or the same case.
std::optional<Case> changed(const Case& c, const Alteration& change);

struct Size {
  std::string name;
  int64_t value = 0;
  int64_t least = 1;
};

/// The case's sizes, but for those that only follow another, as `v_head_dim` does by default.
std::vector<Size> sizes_of(const Case& c);
Alteration resized(const std::string& name, int64_t value);
Alteration resized(const std::string& first, int64_t a, const std::string& second, int64_t b);

/// Sets one parameter, also where it only follows from others, as a serving step's `kv_len` does. The case may be
/// impossible.
Case with_value(const Case& c, const std::string& name, const Value& value);
Value value_in(const Case& c, const std::string& name);

/// The other parameters that are not at their defaults.
std::vector<const Parameter*> features_of(const Case& c);
/// Takes one away, and keeps the sizes.
Alteration without_feature(const Case& c, const std::string& name);

}  // namespace attest
