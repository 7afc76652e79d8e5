#include "lanes/required_lanes.h"

#include <fnmatch.h>

#include "base/format.h"
#include "expr/clauses.h"
#include "lanes/code_files.h"
#include "lanes/lane_spec.h"

namespace attest {
namespace {

// The rules may be read from elsewhere than the folder in which their lanes run, which is usually above them.
std::optional<Path> find_near(const Path& path, const Location& rules) {
  std::error_code ignored;
  if (exists(path, ignored)) return path;
  for (Path folder = absolute(Path(rules.source->name)).parent_path(); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (exists(folder / path, ignored)) return folder / path;
  }
  return std::nullopt;
}

std::pair<std::string, std::string> source_and_function(const std::string& backend) {
  const size_t start = backend.find(':') + 1, end = std::max(backend.rfind(':'), start);
  return {backend.substr(start, end - start), backend.substr(std::min(end + 1, backend.size()))};
}

std::string why_no_such_function(const std::string& backend, const std::vector<Lane>& lanes, const Location& rules) {
  if (std::ranges::count(backend, ':') < 2) return "expected python:FILE_OR_MODULE:FUNCTION";
  const auto [source, function] = source_and_function(backend);
  if (!source.ends_with(".py") || source.starts_with('~')) return "";
  const std::optional<Path> file = find_near(source, rules);
  if (!file) return "there is no file " + source;
  const std::string text = read_bytes(*file);
  std::string names = text;
  std::ranges::replace_if(names, [](unsigned char c) { return c < 0x80 && c != '_' && std::isalnum(c) == 0; }, ' ');
  const bool may_make_names =
      contains(text, "import *") || contains(text, "globals()") || contains(text, "__getattr__");
  if (!contains(words(names), split(function, '.').front()) && !may_make_names)
    return formatted("{} has no '{}'", source, function);
  for (const Lane& lane : lanes) {
    if (!lane.backend.starts_with("python:")) continue;
    const auto [other_source, other_function] = source_and_function(lane.backend);
    if (std::error_code missing; other_function == function && equivalent(*file, other_source, missing))
      return "here it is spelled " + lane.backend;
  }
  return "";
}

// A program whose whole folder is missing may be one that only another machine builds.
std::string why_no_such_program(const std::string& backend, const Location& rules) {
  for (const Path path : words(backend.substr(backend.find(':') + 1))) {
    const bool is_plain = path.string().find_first_of("$~'\"=*") == std::string::npos;
    const bool is_missing =
        path.has_parent_path() ? find_near(path.parent_path(), rules).has_value() : has_code_extension(path);
    if (is_plain && is_missing && !find_near(path, rules)) return "there is no file " + path.string();
  }
  return "";
}

std::string why_no_such_lane(const std::string& name, const std::vector<Lane>& lanes, const Backends& backends,
                             const Location& rules) {
  const auto is_it = [&](const Lane& lane) { return lane.name == name || lane.backend == name; };
  if (name.empty() || name.starts_with('=') || std::ranges::any_of(lanes, is_it)) return "";
  const std::string backend = parse_lane_argument(name).backend;
  if (contains(backends.names(), backend) || std::ranges::count(lanes, backend, &Lane::backend) > 0) return "";
  if (backend.starts_with("python:")) return why_no_such_function(backend, lanes, rules);
  if (backend.starts_with("exec:")) return why_no_such_program(backend, rules);
  if (contains(backend, ".py:")) return formatted("did you mean 'python:{}'?", backend);
  for (const std::string& shipped : backends.names()) {
    if (is_misspelling_of(backend, shipped)) return formatted("did you mean '{}'?", shipped);
  }
  return "";
}

bool may_fit_a_backend(const std::string& pattern, const Backends& backends) {
  const auto fits = [&](const std::string& name) { return fnmatch(pattern.c_str(), name.c_str(), 0) == 0; };
  const std::string fixed_start = pattern.substr(0, pattern.find_first_of("*?["));
  const auto may_start_with = [&](const std::string& kind) {
    return kind.starts_with(fixed_start) || fixed_start.starts_with(kind);
  };
  return std::ranges::any_of(backends.names(), fits) || may_start_with("python:") || may_start_with("exec:");
}

void check_condition(const Requirement& required, const Condition& condition, const std::vector<Lane>& lanes,
                     const Backends& backends) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(required.location, formatted("'{}' could never fail, as {}", required.id, reason));
  };
  for (const char* fact : {"backend", "lane"}) {
    for (const std::string& name : values_required(condition.root(), fact)) {
      const std::string reason = why_no_such_lane(name, lanes, backends, required.location);
      if (!reason.empty()) refuse(formatted("there is no {} '{}': {}", fact, name, reason));
    }
  }
  for (const std::string& pattern : patterns_required(condition.root(), "backend")) {
    if (!may_fit_a_backend(pattern, backends)) refuse(formatted("no backend matches '{}'", pattern));
  }
}

}  // namespace

void check_required_lanes(const Expectations& expectations, const std::vector<Lane>& lanes, const Backends& backends) {
  for (const Requirement& required : expectations.requirements) {
    check_condition(required, required.scope, lanes, backends);
    check_condition(required, required.lanes, lanes, backends);
  }
}

}  // namespace attest
