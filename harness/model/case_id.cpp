#include "model/case_id.h"

#include <utility>

#include "base/format.h"
#include "model/settings.h"

namespace attest {

std::string case_id(const Case& c) {
  Settings settings = settings_of(c);
  std::ranges::sort(settings, {},
                    [](const Setting& s) -> const std::string& { return parameters()[s.parameter].name; });
  std::string id = name_of(c.op);
  char separator = ':';
  for (const Setting& setting : settings) {
    const Parameter& parameter = parameters()[setting.parameter];
    if (parameter.name == "op") continue;
    id += std::exchange(separator, ',') + parameter.name + '=' + parameter.print(*setting.value);
  }
  return id;
}

Case parse_case_id(std::string_view id) {
  id = trimmed(id);
  const Location start = start_of_text("case id", std::string(id));
  size_t at = std::min(id.find(':'), id.size());
  Settings settings = {parse_setting(parameter_index("op", start), id.substr(0, at), start)};
  if (++at < id.size()) {
    for (const std::string& pair : split(id.substr(at), ',')) {
      const size_t equals = pair.find('=');
      const Location where = start.advanced(at);
      if (equals == std::string::npos) throw InputError(where, "expected NAME=VALUE");
      const size_t parameter = parameter_index(lowercase(trimmed(pair.substr(0, equals))), where);
      if (std::ranges::find(settings, parameter, &Setting::parameter) != settings.end()) {
        throw InputError(where, formatted("'{}' is repeated", parameters()[parameter].name));
      }
      settings.push_back(parse_setting(parameter, pair.substr(equals + 1), where.advanced(equals + 1)));
      at += pair.size() + 1;
    }
  }
  Case c = resolve(settings);
  require_possible(c, settings, start);
  EffectTracker effects;
  effects.note(c, settings);
  effects.require_some_effect();
  return c;
}

}  // namespace attest
