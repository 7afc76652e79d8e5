#pragma once

#include <span>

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

/// New values by name; no value stands for the default.
using Alteration = std::map<std::string, std::optional<Value>>;
/// It may be impossible. A parameter that had its default follows the others.
Case altered(const Case& c, const Alteration& change);

/// Throws InputError if the case is impossible, pointing at the setting to blame, or else at `fallback`.
void require_possible(const Case& c, const Settings& settings, const Location& fallback);

/// Finds a setting that is written in vain, such as `mask_fill` where no case has a mask.
class EffectTracker {
 public:
  void note(const Case& c, std::span<const Setting> settings);
  /// Throws InputError.
  void require_some_effect() const;

 private:
  std::map<size_t, Location> ignored_;
  std::vector<bool> applied_ = std::vector<bool>(parameters().size());
};

}  // namespace attest
