#include "triage/settings.h"

#include "model/symptom.h"
#include "triage/minimize.h"

namespace attest {
namespace {

class Search {
 public:
  Search(const LaneSpec& spec, const Hello& hello, Outcome seen, const RunOn& run_on)
      : spec_(spec), hello_(hello), seen_(seen), run_on_(run_on) {}

  bool passes_without(const TextMap& settings) { return without(settings) == Outcome::pass; }

  // The fewest without which it passes.
  TextMap among(const TextMap& settings) {
    if (settings.empty() || fail_alike(without(settings), seen_)) return {};
    const std::vector<std::pair<std::string, std::string>> listed(settings.begin(), settings.end());
    if (!passes_without(settings)) {
      // The kernel needs one of them to run at all.
      const auto cure = std::ranges::find_if(listed, [&](const auto& setting) { return passes_without({setting}); });
      return cure == listed.end() ? TextMap() : TextMap{*cure};
    }
    const auto chosen = [&](const Subset& subset) {
      TextMap some;
      for (const size_t i : subset) some.insert(listed[i]);
      return some;
    };
    Subset removed = all_below(listed.size());
    minimize(removed, [&](const Subset& subset) { return passes_without(chosen(subset)); });
    return chosen(removed);
  }

 private:
  // A variable is unset, a profile's flag is left alone, and a flag that the kernel sets is held at its default.
  Outcome without(const TextMap& settings) {
    if (const auto known = outcomes_.find(settings); known != outcomes_.end()) return known->second;
    LaneSpec changed = spec_;
    for (const auto& [key, value] : settings) {
      const std::string name = key.substr(key.find('.') + 1);
      const bool of_profile = changed.lane.settings.erase(key) > 0;
      if (key.starts_with("env."))
        changed.lane.env.erase(name);
      else if (!of_profile)
        changed.lane.settings[key] = hello_.default_numerics.at(name);
    }
    return outcomes_[settings] = run_on_(changed);
  }

  const LaneSpec& spec_;
  const Hello& hello_;
  Outcome seen_;
  const RunOn& run_on_;
  std::map<TextMap, Outcome> outcomes_;
};

}  // namespace

TextMap decisive_settings(const LaneSpec& spec, const Hello& hello, Outcome seen, const RunOn& run_on,
                          const std::vector<TextMap>& suspects) {
  Search search(spec, hello, seen, run_on);
  for (const TextMap& suspect : suspects) {
    if (suspect.size() == 1 && search.passes_without(suspect)) return suspect;
  }
  TextMap given = spec.lane.settings, set_by_kernel;
  for (const auto& [name, value] : spec.lane.env) given["env." + name] = value;
  std::erase_if(given, [](const auto& setting) { return chooses_devices(setting.first); });
  for (const auto& [name, value] : hello.facts.numerics) {
    const auto plain = hello.default_numerics.find(name);
    if (plain != hello.default_numerics.end() && plain->second != value && !given.contains("numerics." + name))
      set_by_kernel["numerics." + name] = value;
  }
  const TextMap decisive = search.among(given);
  return decisive.empty() ? search.among(set_by_kernel) : decisive;
}

}  // namespace attest
