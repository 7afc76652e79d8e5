#include "lanes/lane_spec.h"

#include <utility>

#include "base/format.h"
#include "base/secrets.h"
#include "lanes/environment.h"
#include "lanes/launch.h"
#include "lanes/profile.h"
#include "results/redaction.h"

namespace attest {
namespace {

void check_device(const std::string& device) {
  const bool indexed = device.starts_with("cuda:") && device.size() > 5 && device.size() < 9 &&
                       device.find_first_not_of("0123456789", 5) == std::string::npos;
  if (device != "cpu" && device != "cuda" && !indexed) {
    throw InputError(formatted("--device must be cpu, cuda or cuda:N, found '{}'", device));
  }
}

std::string one_of(const Strings& valid, const std::string& given, std::string_view kind) {
  std::string word = lowercase(trimmed(given));
  if (!word.empty() && !contains(valid, word)) throw InputError(unknown_name(kind, given, valid));
  return word;
}

LaneSpec resolve_backend(const std::string& backend, const LaneOptions& options, const Backends& backends) {
  LaneSpec spec{.lane = {.backend = backend}, .variables = recorded_variables()};
  for (const std::string& list : options.precision) {
    for (const std::string& name : split(list, ',')) {
      const auto allowed = enum_from<PrecisionClass>(lowercase(trimmed(name)));
      if (!allowed) throw InputError(unknown_name("precision class", name, names_of<PrecisionClass>()));
      spec.lane.precision.push_back(*allowed);
    }
  }
  parse_supports(options.supports, "--supports");
  LaneChoice& choice = spec.lane.choice;
  choice.precision = options.precision;
  choice.conventions = options.conventions;
  choice.forbids_fallback = options.forbids_fallback;
  choice.promises = options.promises;
  parse_promises(choice.promises);
  spec.lane.conventions = parse_conventions(options.conventions);
  if (options.device != "cpu") choice.device = options.device;
  choice.supports = trimmed(options.supports);
  choice.wrap = trimmed(options.wrap);
  const std::string arrays = one_of(array_libraries, options.arrays, "library for --arrays");
  const std::string axes = one_of(axis_orders, options.axes, "order for --axes");
  if (backend.starts_with("python:")) {
    choice.arrays = arrays == "torch" ? "" : arrays;
    choice.axes = axes;
  }
  if (plan_launch(spec, options, backends).uses_python) choice.python = options.python;
  return spec;
}

void record_variable(LaneSpec& spec, const std::string& name) { add_unique(spec.variables, name); }

void apply_profile(LaneSpec& spec, const Profile& profile) {
  spec.lane.profile = profile.name;
  spec.lane.settings = profile.settings;
  for (const auto& [name, value] : profile_settings(spec.lane, "env.")) {
    record_variable(spec, name);
    spec.lane.env[name] = value;
  }
}

std::vector<LaneSpec> resolve_argument(const std::string& argument, const LaneOptions& options,
                                       const Backends& backends, const Strings& variables) {
  const LaneArgument parts = parse_lane_argument(argument);
  LaneSpec plain = resolve_backend(parts.backend, options, backends);
  plain.lane.name = parts.name.empty() ? parts.backend : parts.name;
  plain.lane.choice.backend = argument;
  for (const std::string& name : variables) record_variable(plain, name);
  plain.lane.env = current_values(plain.variables);
  const bool has_own = !parts.profile.empty();
  if (!has_own && options.profiles.empty()) return {plain};
  std::vector<LaneSpec> specs;
  for (const std::string& profile : has_own ? Strings{parts.profile} : options.profiles) {
    Lane& lane = specs.emplace_back(plain).lane;
    apply_profile(specs.back(), load_profile(profile, backends.installation));
    if (lane.profile.empty()) continue;
    if (!has_own) lane.choice.profile = profile;
    if (!has_own || parts.name.empty()) lane.name += "@" + lane.profile;
  }
  return specs;
}

// The worker's command is already made, so this changes only what is recorded.
void keep_secrets_out(Lane& lane) {
  for (const auto& [name, value] : lane.env) {
    if (const std::string assignment = name + "=" + value; redacted(assignment) != assignment)
      throw InputError(formatted("{} holds what looks like a secret, and a report would record it", name));
  }
  redact(lane);
}

}  // namespace

LaneArgument parse_lane_argument(const std::string& argument) {
  const size_t equals = argument.find('=');
  const bool renamed = equals < argument.find(':');
  LaneArgument parts{renamed ? argument.substr(0, equals) : "", renamed ? argument.substr(equals + 1) : argument};
  if (equals == 0 || parts.backend == "exec:")
    throw InputError(formatted("--backend '{}' lacks a name or a command", argument));
  // A command or a file's path may hold an @ of its own.
  const size_t at = parts.backend.find('@', parts.backend.rfind(':') + 1);
  if (at == std::string::npos || parts.backend.starts_with("exec:")) return parts;
  parts.profile = parts.backend.substr(at + 1);
  parts.backend.resize(at);
  return parts;
}

std::vector<Lane> lanes_of(const std::vector<LaneSpec>& specs) {
  std::vector<Lane> lanes;
  lanes.reserve(specs.size());
  for (const LaneSpec& spec : specs) lanes.push_back(spec.lane);
  return lanes;
}

std::vector<LaneSpec> resolve_lanes(const LaneOptions& options, const Backends& backends, const Strings& variables) {
  check_device(options.device);
  Strings arguments = options.backends;
  if (arguments.empty()) {
    if (options.device != "cpu") throw InputError("--device needs a --backend; the default lanes run on the CPU");
    for (const Manifest& manifest : backends.manifests) {
      arguments.insert(arguments.end(), manifest.defaults.begin(), manifest.defaults.end());
    }
  }
  std::vector<LaneSpec> specs;
  for (const std::string& argument : arguments) {
    for (LaneSpec& spec : resolve_argument(argument, options, backends, variables)) {
      keep_secrets_out(spec.lane);
      if (std::ranges::any_of(specs, [&](const LaneSpec& other) { return other.lane.name == spec.lane.name; })) {
        throw InputError(formatted("two lanes are named '{}'; rename one with --backend NAME=BACKEND", spec.lane.name));
      }
      specs.push_back(std::move(spec));
    }
  }
  return specs;
}

LaneSpec restore_lane(const Lane& recorded, const LaneOptions& here, const Backends& backends) {
  const auto unless_given = [](const std::string& given, const std::string& earlier) {
    return given.empty() ? earlier : given;
  };
  LaneChoice choice = recorded.choice;
  choice.python = unless_given(here.python, choice.python);
  choice.device = unless_given(here.device, choice.device);
  choice.supports = trimmed(unless_given(here.supports, recorded.choice.supports));
  choice.wrap = trimmed(unless_given(here.wrap, recorded.choice.wrap));
  choice.arrays = unless_given(here.arrays, choice.arrays);
  choice.axes = unless_given(here.axes, choice.axes);
  std::ranges::copy(here.precision, std::back_inserter(choice.precision));
  std::ranges::copy(here.conventions, std::back_inserter(choice.conventions));
  choice.forbids_fallback |= here.forbids_fallback;
  std::ranges::copy(here.promises, std::back_inserter(choice.promises));
  parse_conventions(choice.conventions);
  parse_promises(choice.promises);
  const LaneOptions options{.python = choice.python,
                            .device = unless_given(choice.device, "cpu"),
                            .precision = here.precision,
                            .supports = choice.supports,
                            .wrap = choice.wrap,
                            .arrays = choice.arrays,
                            .axes = choice.axes};
  check_device(options.device);

  LaneSpec spec = resolve_backend(recorded.backend, options, backends);
  const Lane fresh = std::exchange(spec.lane, recorded);
  spec.lane.choice = std::move(choice);
  spec.lane.code.clear();
  spec.lane.domain = {};
  spec.lane.plan.clear();
  for (const PrecisionClass added : fresh.precision) {
    if (std::ranges::count(spec.lane.precision, added) == 0) spec.lane.precision.push_back(added);
  }
  spec.lane.env = portable_env(recorded);
  for (const auto& [name, value] : spec.lane.env) record_variable(spec, name);
  for (const auto& [name, value] : current_values(spec.variables)) {
    if (chooses_devices(name)) spec.lane.env[name] = value;
  }
  redact(spec.lane);
  return spec;
}

Condition parse_supports(const std::string& text, const std::string& source) {
  return trimmed(text).empty() ? Condition() : Condition(text, start_of_text(source, text), {});
}

void adopt_hello(Lane& lane, const Hello& hello) {
  lane.absent = hello.absent;
  lane.facts = hello.facts;
  for (const std::string& name : hello.precision) {
    const auto declared = enum_from<PrecisionClass>(name);
    if (!declared)
      lane.absent = "its worker declares an " + unknown_name("precision class", name, names_of<PrecisionClass>());
    else if (std::ranges::count(lane.precision, *declared) == 0)
      lane.precision.push_back(*declared);
  }
  // The flag overrules the worker.
  Strings conventions;
  for (const auto& [name, value] : hello.conventions) conventions.push_back(name + "=" + value);
  std::ranges::copy(lane.choice.conventions, std::back_inserter(conventions));
  try {
    lane.conventions = parse_conventions(conventions);
  } catch (const InputError& error) {
    lane.absent = formatted("in its worker's conventions: {}", error.what());
  }
  redact(lane);
}

}  // namespace attest
