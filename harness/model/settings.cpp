#include "model/settings.h"

#include "model/impossible.h"

namespace attest {

Setting parse_setting(size_t parameter, std::string_view text, const Location& where) {
  if (lowercase(trimmed(text)) == "default") return {parameter, std::nullopt, where};
  return {parameter, parameters()[parameter].parse(text, where), where};
}

Case resolve(const Settings& settings) {
  const auto& table = parameters();
  std::vector<const Value*> given(table.size());
  for (const Setting& setting : settings) given[setting.parameter] = setting.value ? &*setting.value : nullptr;
  Case c;
  for (size_t i = 0; i < table.size(); ++i) {
    table[i].set(c, given[i] != nullptr && table[i].applies(c) ? *given[i] : table[i].default_in(c));
  }
  return c;
}

Settings settings_of(const Case& c) {
  const auto& table = parameters();
  Settings settings;
  for (size_t i = 0; i < table.size(); ++i) {
    if (Value value = table[i].get(c); value != table[i].default_in(c)) settings.push_back({i, std::move(value)});
  }
  return settings;
}

Case altered(const Case& c, const Alteration& change) {
  Settings settings = settings_of(c);
  for (const auto& [name, value] : change) settings.push_back({*find_parameter(name), value});
  return resolve(settings);
}

void require_possible(const Case& c, const Settings& settings, const Location& fallback) {
  const auto impossibility = why_impossible(c);
  if (!impossibility) return;
  const auto blamed = std::find_if(settings.rbegin(), settings.rend(), [&](const Setting& setting) {
    return contains(impossibility->parameters, parameters()[setting.parameter].name);
  });
  throw InputError(blamed == settings.rend() ? fallback : blamed->where, "impossible case: " + impossibility->reason);
}

void EffectTracker::note(const Case& c, std::span<const Setting> settings) {
  for (const Setting& setting : settings) {
    const Parameter& parameter = parameters()[setting.parameter];
    if (parameter.applies(c))
      applied_[setting.parameter] = true;
    else if (setting.value && *setting.value != parameter.get(c))
      ignored_.emplace(setting.parameter, setting.where);
  }
}

void EffectTracker::require_some_effect() const {
  for (const auto& [index, where] : ignored_) {
    const Parameter& parameter = parameters()[index];
    if (!applied_[index]) throw InputError(where, parameter.name + " has no effect here: it needs " + parameter.needs);
  }
}

}  // namespace attest
