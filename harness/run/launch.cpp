#include "run/launch.h"

#include "text/format.h"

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

void follow_manifest(LaneSpec& spec, const Manifest& manifest, const LaneOptions& options, const Installation& at) {
  TextMap values = {{"{libexec}", at.libexec()}, {"{share}", at.share()}, {"{deps}", at.deps()}};
  const auto installed = [&](const std::string& path, const std::string& otherwise) {
    std::error_code ignored;
    return std::filesystem::exists(substituted(path, values), ignored) ? substituted(path, values) : otherwise;
  };
  values["{python}"] = options.python.empty() ? installed(manifest.python, "python3") : options.python;
  values["{node}"] = installed(manifest.node, "node");
  values["{name}"] = values["{symbol}"] = spec.lane.backend;
  std::ranges::replace(values["{symbol}"], '-', '_');
  for (const std::string& word : manifest.command) spec.command.push_back(substituted(word, values));
  spec.hint = manifest.hint;
  const char* forking = std::getenv("ATTEST_FORK");
  spec.forks = manifest.forks && spec.lane.wrap.empty() && (forking == nullptr || parse_boolean(forking) != false);
  if (options.device != "cpu") return;
  if (!manifest.device.empty()) spec.environment["ATTEST_DEVICE"] = manifest.device;
  for (const auto& [name, path] : manifest.cpu_paths) {
    if (const std::string found = installed(path, ""); !found.empty()) set_unless_set(spec, name, found);
  }
}

}  // namespace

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
  if (!lane.wrap.empty()) {
    // By default Valgrind checks only a script that starts the worker, and exits 0 whatever it finds.
    const char* own = std::getenv("VALGRIND_OPTS");
    spec.environment["VALGRIND_OPTS"] =
        formatted("--trace-children=yes --error-exitcode=97 {}", own != nullptr ? own : "");
  }
  if (lane.backend.starts_with("exec:")) {
    // Inside the shell, or a tool that follows no children would check only the shell.
    spec.command = {"/bin/sh", "-c", (lane.wrap.empty() ? "" : lane.wrap + " ") + lane.backend.substr(5)};
    return {};
  }
  const Manifest& manifest = manifest_of(lane.backend, backends);
  if (!lane.wrap.empty()) spec.command = {"/bin/sh", "-c", lane.wrap + " \"$@\"", "--wrap"};
  follow_manifest(spec, manifest, options, backends.installation);
  return {contains(manifest.command, "{python}")};
}

}  // namespace attest
