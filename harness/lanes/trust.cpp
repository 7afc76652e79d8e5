#include "lanes/trust.h"

#include <fstream>

#include "base/format.h"
#include "base/secrets.h"
#include "base/user_folders.h"
#include "lanes/code_files.h"
#include "lanes/environment.h"
#include "lanes/profile.h"
#include "model/hash.h"

namespace attest {
namespace {

// A file for each launch: its text, then the folders from which it was started.
class LaunchRecord {
 public:
  explicit LaunchRecord(const std::string& launch)
      : launch_(redacted(launch)), file_(user_state_folder() / "launches" / formatted("{:016x}", hash_text(launch_))) {
    std::ifstream stream(file_);
    std::string field;
    if (!std::getline(stream, field, '\0') || field != launch_) return;
    while (std::getline(stream, field, '\0')) folders_.push_back(field);
  }

  // In another folder, a relative path or a module's name is another program.
  bool is_own() const {
    if (contains(folders_, std::filesystem::current_path().string())) return true;
    const auto is_here = [](const std::string& path) {
      std::error_code ignored;
      const std::string module = split(path, '.').front();
      return !path.starts_with('/') &&
             (exists(Path(path), ignored) || exists(Path(module), ignored) || exists(Path(module + ".py"), ignored));
    };
    return !folders_.empty() && std::ranges::none_of(possible_paths(launch_), is_here);
  }

  void add_this_folder() {
    const std::string here = std::filesystem::current_path();
    if (contains(folders_, here)) return;
    folders_.push_back(here);
    const std::string separator(1, '\0');
    write_if_possible(file_, launch_ + separator + joined(folders_, separator));
  }

 private:
  std::string launch_;
  Path file_;
  Strings folders_;
};

// Compiler options can name a plugin.
bool is_harmless_variable(const std::string& name) {
  return contains(recorded_variables(), name) && name != "HIPRTC_COMPILE_OPTIONS_APPEND";
}

bool is_shipped_lane(const std::string& argument, const Backends& backends) {
  const LaneArgument parts = parse_lane_argument(argument);
  return contains(backends.names(), parts.backend) &&
         (parts.profile.empty() || contains(profile_names(backends.installation), parts.profile));
}

// What a lane starts besides shipped backends, as one would type it.
Strings launches_of(const Lane& lane, const Backends& backends) {
  Strings launches;
  if (!contains(backends.names(), lane.backend)) launches.push_back("--backend " + lane.backend);
  if (!lane.choice.wrap.empty()) launches.push_back("--wrap " + lane.choice.wrap);
  if (!lane.choice.python.empty()) launches.push_back("--python " + lane.choice.python);
  for (const auto& [name, value] : portable_env(lane)) {
    if (!is_harmless_variable(name)) launches.push_back(name + "=" + value);
  }
  return launches;
}

// Any word counts as a flag, even in a value's place, so that this cannot read less than the parser does.
Strings launches_in(const Strings& arguments, const Backends& backends) {
  Strings launches;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string flag = split(arguments[i], '=').front();
    const std::string next = i + 1 < arguments.size() ? arguments[i + 1] : "";
    const std::string value = arguments[i].size() > flag.size() + 1 ? arguments[i].substr(flag.size() + 1) : next;
    const bool starts_something = flag == "--python" || flag == "--wrap" ||
                                  (flag == "--backend" && !is_shipped_lane(value, backends)) ||
                                  (flag == "--profile" && !contains(profile_names(backends.installation), value));
    if (starts_something) launches.push_back(flag + " " + value);
  }
  return launches;
}

void leave_out(Lane& lane, const Strings& launches) {
  if (contains(launches, "--wrap " + lane.choice.wrap)) lane.choice.wrap.clear();
  if (contains(launches, "--python " + lane.choice.python)) lane.choice.python.clear();
  std::erase_if(lane.env,
                [&](const auto& variable) { return contains(launches, variable.first + "=" + variable.second); });
}

[[noreturn]] void refuse_to_start(const std::string& source, const Strings& launches) {
  throw InputError(
      printable(formatted("{} would start what you have not started here before:\n  {}\nIf you trust it, add --trust. "
                          "Or say yourself what to "
                          "start, with --backend.",
                          source, joined(launches, "\n  "))));
}

}  // namespace

void remember_launches(const std::vector<LaneSpec>& specs, const Strings& arguments, const Backends& backends) {
  for (const LaneSpec& spec : specs) {
    for (const std::string& launch : launches_of(spec.lane, backends)) LaunchRecord(launch).add_this_folder();
  }
  for (const std::string& launch : launches_in(arguments, backends)) LaunchRecord(launch).add_this_folder();
}

TextMap replacement_backends(const std::vector<Lane>& lanes, const Strings& given) {
  TextMap backends;
  for (const std::string& argument : given) {
    const LaneArgument parts = parse_lane_argument(argument);
    if (!parts.profile.empty()) throw InputError(formatted("--backend {}: the report gives the profile", argument));
    const size_t before = backends.size();
    for (const Lane& lane : lanes) {
      if (lanes.size() == 1 || lane.name == parts.name || (parts.name.empty() && lane.backend == parts.backend))
        backends.emplace(lane.name, parts.backend);
    }
    if (backends.size() == before)
      throw InputError(formatted("--backend {} is for none of the report's lanes; expected LANE=BACKEND", argument));
  }
  return backends;
}

LaneSpec restore_vetted_lane(Lane recorded, const LaneOptions& here, const TextMap& replacements,
                             const Backends& backends, bool is_trusted) {
  if (!here.python.empty()) recorded.choice.python.clear();
  if (!here.wrap.empty()) recorded.choice.wrap.clear();
  Strings foreign = is_trusted ? Strings() : launches_of(recorded, backends);
  std::erase_if(foreign, [](const std::string& launch) { return LaunchRecord(launch).is_own(); });
  if (const auto replacement = replacements.find(recorded.name); replacement != replacements.end()) {
    if (recorded.backend != replacement->second) recorded.choice.backend = replacement->second;
    recorded.backend = replacement->second;
    leave_out(recorded, foreign);
  } else if (!foreign.empty()) {
    refuse_to_start("the report's lane " + recorded.name, foreign);
  }
  return restore_lane(recorded, here, backends);
}

void vet_arguments(const Strings& taken, const Backends& backends) {
  Strings foreign = launches_in(taken, backends);
  std::erase_if(foreign, [](const std::string& launch) { return LaunchRecord(launch).is_own(); });
  if (!foreign.empty()) refuse_to_start("the journal", foreign);
}

}  // namespace attest
