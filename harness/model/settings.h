#pragma once

#include "model/parameter.h"

namespace attest {

/// One parameter as somebody wrote it.
struct Setting {
  size_t parameter = 0;
  std::optional<Value> value;  ///< Empty for the word `default`.
  Location where;
};

/// Later settings of a parameter override earlier ones.
using Settings = std::vector<Setting>;

/// Throws InputError.
Setting parse_setting(size_t parameter, std::string_view text, const Location& where);

/// The case that has these settings and defaults for the rest. It may be impossible.
Case resolve(const Settings& settings);

/// The settings that differ from their defaults, in table order.
Settings settings_of(const Case& c);

/// Throws InputError if the case is impossible, pointing at the setting to blame, or else at `fallback`.
void require_possible(const Case& c, const Settings& settings, const Location& fallback);

}  // namespace attest
