#include "model/lane.h"

#include "base/format.h"

namespace attest {
namespace {

TextMap comparable_facts(const Lane& lane) {
  TextMap facts = {{"platform", lane.facts.platform}, {"arch", lane.facts.arch}};
  for (const auto& [name, value] : lane.facts.versions) facts["version." + name] = value;
  for (const auto& [name, value] : lane.facts.numerics) facts["numerics." + name] = value;
  for (const auto& [name, value] : portable_env(lane)) facts["env." + name] = value;
  facts["arrays"] = lane.choice.arrays;
  facts["axes"] = lane.choice.axes;
  std::set<std::string> classes;
  for (const PrecisionClass allowed : lane.precision) classes.insert(name_of(allowed));
  facts["precision"] = joined({classes.begin(), classes.end()}, ",");
  for (const auto& [name, value] : lane.conventions) facts["convention." + name] = value;
  for (const Promise promise : parse_promises(lane.choice.promises)) facts["promise." + name_of(promise)] = "made";
  return facts;
}

}  // namespace

Strings LaneChoice::stored() const {
  Strings flags;
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) flags.insert(flags.end(), {flag, value});
  };
  add("--backend", backend);
  for (const std::string& classes : precision) add("--precision", classes);
  for (const std::string& settings : conventions) add("--convention", settings);
  for (const std::string& list : promises) add("--promise", list);
  add("--arrays", arrays);
  add("--axes", axes);
  add("--device", device);
  add("--supports", supports);
  add("--wrap", wrap);
  add("--python", python);
  add("--profile", profile);
  if (forbids_fallback) flags.emplace_back("--forbid-fallback");
  return flags;
}

void LaneChoice::restore(const Strings& flags) {
  precision.clear();
  conventions.clear();
  promises.clear();
  forbids_fallback = contains(flags, "--forbid-fallback");
  for (size_t i = 0; i + 1 < flags.size(); i += 2) {
    if (flags[i] == "--backend") backend = flags[i + 1];
    if (flags[i] == "--precision") precision.push_back(flags[i + 1]);
    if (flags[i] == "--convention") conventions.push_back(flags[i + 1]);
    if (flags[i] == "--promise") promises.push_back(flags[i + 1]);
    if (flags[i] == "--arrays") arrays = flags[i + 1];
    if (flags[i] == "--axes") axes = flags[i + 1];
    if (flags[i] == "--device") device = flags[i + 1];
    if (flags[i] == "--python") python = flags[i + 1];
    if (flags[i] == "--profile") profile = flags[i + 1];
  }
}

bool chooses_devices(const std::string& variable) { return variable.ends_with("_VISIBLE_DEVICES"); }

TextMap portable_env(const Lane& lane) {
  TextMap env = lane.env;
  std::erase_if(env, [](const auto& variable) { return chooses_devices(variable.first); });
  return env;
}

TextMap profile_settings(const Lane& lane, std::string_view prefix) {
  TextMap settings;
  for (const auto& [name, value] : lane.settings) {
    if (name.starts_with(prefix)) settings[name.substr(prefix.size())] = value;
  }
  return settings;
}

Strings lane_differences(const Lane& before, const Lane& now) {
  TextMap old_facts = comparable_facts(before), new_facts = comparable_facts(now);
  for (const auto& [name, value] : old_facts) new_facts.try_emplace(name);
  const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
  Strings differences;
  for (const auto& [name, value] : new_facts) {
    // Workers of different releases report different flags.
    const bool one_is_silent = name.starts_with("numerics.") && (value.empty() || old_facts[name].empty());
    if (value != old_facts[name] && !one_is_silent)
      differences.push_back(formatted("{} was {} and is {}", name, shown(old_facts[name]), shown(value)));
  }
  return differences;
}

Strings lane_losses(const Lane& before, const Lane& now) {
  if (!before.absent.empty() || !now.absent.empty()) return {};
  Strings losses;
  if (const Strings lost = traits_lost(before.domain, now.domain); !lost.empty())
    losses.push_back(formatted("{} has a smaller domain: it no longer takes {}.", now.name, joined(lost, "; ")));
  for (const PrecisionClass allowed : now.precision) {
    if (std::ranges::count(before.precision, allowed) == 0)
      losses.push_back(
          formatted("{} has the new precision class {}, which widens its bound.", now.name, name_of(allowed)));
  }
  for (const auto& [name, value] : now.conventions) {
    if (value == "any" && !(before.conventions.contains(name) && before.conventions.at(name) == value))
      losses.push_back(
          formatted("{} has the new convention {}=any, so that edge is no longer checked.", now.name, name));
  }
  for (const Promise promise : parse_promises(before.choice.promises)) {
    if (!parse_promises(now.choice.promises).contains(promise))
      losses.push_back(formatted("{} is no longer held to the promise {}.", now.name, name_of(promise)));
  }
  return losses;
}

std::string describe_settings(const TextMap& settings) {
  Strings parts;
  for (const auto& [name, value] : settings) parts.push_back(formatted("{}={}", name, value));
  return joined(parts, " and ");
}

}  // namespace attest
