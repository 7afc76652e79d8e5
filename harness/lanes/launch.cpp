#include "lanes/launch.h"

#include "base/format.h"

namespace attest {
namespace {

// In one pass, since a value may hold braces of its own.
std::string substituted(std::string_view word, const TextMap& values) {
  std::string text;
  while (!word.empty()) {
    const auto found = std::ranges::find_if(values, [&](const auto& value) { return word.starts_with(value.first); });
    text += found == values.end() ? word.substr(0, 1) : found->second;
    word.remove_prefix(found == values.end() ? 1 : found->first.size());
  }
  return text;
}

void set_unless_set(LaneSpec& spec, const std::string& name, const std::string& value) {
  if (std::getenv(name.c_str()) == nullptr) spec.environment[name] = value;
}

const Manifest& manifest_of(const std::string& backend, const Backends& backends) {
  if (!backend.starts_with("python:")) return backends.manifest(backend);
  if (std::ranges::count(backend, ':') < 2 || backend.ends_with(':'))
    throw InputError(formatted("expected python:FILE_OR_MODULE:FUNCTION, found '{}'", backend));
  return backends.manifest("python:torch.nn.functional:scaled_dot_product_attention");
}

Launch follow_manifest(LaneSpec& spec, const Manifest& manifest, const LaneOptions& options, const Installation& at) {
  TextMap values = {{"{libexec}", at.libexec()}, {"{share}", at.share()}, {"{deps}", at.deps()}};
  const auto installed = [&](const std::string& path, const std::string& otherwise) {
    std::error_code ignored;
    return std::filesystem::exists(substituted(path, values), ignored) ? substituted(path, values) : otherwise;
  };
  const auto own_arrays = manifest.arrays.find(spec.lane.backend);
  spec.arrays = own_arrays == manifest.arrays.end() ? spec.lane.choice.arrays : own_arrays->second;
  if (!spec.arrays.empty()) spec.environment["ATTEST_ARRAYS"] = spec.arrays;
  if (!spec.lane.choice.axes.empty()) spec.environment["ATTEST_AXES"] = spec.lane.choice.axes;
  const std::string usual_python = default_python(at, spec.arrays.empty() ? "torch" : spec.arrays);
  values["{python}"] = options.python.empty() ? installed(manifest.python, usual_python) : options.python;
  values["{node}"] = installed(manifest.node, "node");
  values["{name}"] = values["{symbol}"] = spec.lane.backend;
  std::ranges::replace(values["{symbol}"], '-', '_');
  const bool falls_back = !manifest.fallback.empty() && installed(manifest.command.front(), "").empty();
  const Strings& command = falls_back ? manifest.fallback : manifest.command;
  const Launch launch{contains(command, "{python}")};
  for (const std::string& word : command) spec.command.push_back(substituted(word, values));
  spec.hint = manifest.hint;
  spec.exports_adapter = manifest.exports_adapter;
  for (const auto& [name, value] : manifest.environment) set_unless_set(spec, name, value);
  spec.forks =
      manifest.forks && spec.lane.choice.wrap.empty() && parse_boolean(environment_variable("ATTEST_FORK")) != false;
  if (options.device != "cpu") return launch;
  if (!manifest.device.empty()) spec.environment["ATTEST_DEVICE"] = manifest.device;
  for (const auto& [name, path] : manifest.cpu_paths) {
    if (const std::string found = installed(path, ""); !found.empty()) set_unless_set(spec, name, found);
  }
  return launch;
}

}  // namespace

std::string default_python(const Installation& at, const std::string& library) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(at.root / "lib", ignored)) {
    const Path python = at.root / "bin" / entry.path().filename();
    if (is_directory(entry.path() / "site-packages" / library, ignored) && exists(python, ignored)) return python;
  }
  return "python3";
}

Launch plan_launch(LaneSpec& spec, const LaneOptions& options, const Backends& backends) {
  const Lane& lane = spec.lane;
  spec.environment["ATTEST_DEVICE"] = options.device;
  // Idle kernel threads that spin would starve the oracle and the other workers.
  set_unless_set(spec, "OMP_WAIT_POLICY", "PASSIVE");
  // glibc then fills fresh memory with huge values, so that an output that a CPU kernel leaves unwritten shows.
  set_unless_set(spec, "MALLOC_PERTURB_", "1");
  // That touches every page, which costs less if they are huge and are kept between calls.
  set_unless_set(spec, "GLIBC_TUNABLES",
                 "glibc.malloc.hugetlb=1:glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x10000000");
  if (!lane.choice.wrap.empty()) {
    // By default Valgrind checks only a script that starts the worker, and exits 0 whatever it finds.
    spec.environment["VALGRIND_OPTS"] =
        "--trace-children=yes --error-exitcode=97 " + environment_variable("VALGRIND_OPTS");
  }
  if (lane.backend.starts_with("exec:")) {
    // Inside the shell, or a tool that follows no children would check only the shell.
    spec.command = {"/bin/sh", "-c", (lane.choice.wrap.empty() ? "" : lane.choice.wrap + " ") + lane.backend.substr(5)};
    return {};
  }
  const Manifest& manifest = manifest_of(lane.backend, backends);
  if (!lane.choice.wrap.empty()) spec.command = {"/bin/sh", "-c", lane.choice.wrap + " \"$@\"", "--wrap"};
  return follow_manifest(spec, manifest, options, backends.installation);
}

}  // namespace attest
