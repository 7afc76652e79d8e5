#include "cli/flags.h"
#include "protocol/json_values.h"
#include "text/format.h"

namespace attest {
namespace {

struct InitFlags {
  std::string folder = ".";
  LaneOptions lanes;
  bool json = false;
};

Strings lane_arguments(const LaneOptions& lanes) {
  Strings arguments;
  for (const std::string& backend : lanes.backends) arguments.insert(arguments.end(), {"--backend", backend});
  if (lanes.device != "cpu") arguments.insert(arguments.end(), {"--device", lanes.device});
  return arguments;
}

std::string workflow_for(const LaneOptions& lanes, const Installation& installation) {
  const std::string arguments(trimmed(shell_command("_", lane_arguments(lanes)).substr(1)));
  if (contains(arguments, "${{")) throw InputError("GitHub Actions would evaluate the '${{' in --backend");
  Strings lines = split(read_bytes(installation.share() / "ci/github/workflows/attest-pull-request.yml"), '\n');
  for (std::string& line : lines) {
    if (line.starts_with("  SUITE:")) line = "  SUITE: pr cases";
    if (line.starts_with("  LANES:")) line = "  LANES: " + dump(arguments);
    if (line.starts_with("    runs-on:"))
      line = lanes.device == "cpu" ? "    runs-on: [self-hosted, attest]" : "    runs-on: [self-hosted, attest, gpu]";
  }
  return joined(lines, "\n");
}

int init(InitFlags flags, const Invocation& invocation) {
  const Backends backends;
  const Installation& at = backends.installation;
  if (flags.lanes.backends.empty()) flags.lanes.backends = {"python:my_kernel.py:sdpa"};
  resolve_lanes(flags.lanes, backends);  // For its refusals.
  if (redacted_arguments(flags.lanes.backends) != flags.lanes.backends)
    throw InputError("--backend holds what looks like a secret, and the workflow would record it");
  const std::vector<std::pair<Path, std::string>> files = {
      {"cases/ours.yaml", read_bytes(at.templates() / "cases.yaml")},
      {"expectations/ours.yaml", read_bytes(at.templates() / "expectations.yaml")},
      {".github/workflows/attest.yml", workflow_for(flags.lanes, at)},
      {".attest/cases.schema.json", read_bytes(at.schemas() / "cases.schema.json")},
      {".attest/expectations.schema.json", read_bytes(at.schemas() / "expectations.schema.json")}};
  if (exists(Path(flags.folder)) && !is_directory(Path(flags.folder)))
    throw InputError(formatted("{} is not a folder", flags.folder));
  Strings written, kept;
  for (const auto& [name, content] : files) {
    const Path path = (flags.folder / name).lexically_normal();
    const bool is_taken = exists(symlink_status(path));
    (is_taken ? kept : written).push_back(path);
    if (is_taken) continue;
    create_directories(path.parent_path());
    write_file_atomically(path, content);
  }
  if (flags.json) {
    print(dump({{"written", written}, {"kept", kept}}) + "\n");
    return 0;
  }
  for (const std::string& name : written) print(printable(formatted("Wrote {}\n", name)));
  for (const std::string& name : kept) print(printable(formatted("Kept {}, which exists\n", name)));
  Strings next = lane_arguments(flags.lanes);
  next.insert(next.begin(), {"run", "smoke", "cases"});
  print(
      printable(formatted("\nIn that folder, expectations/ replaces the shipped rules. To test torch's or another "
                          "library's own kernels too, copy\n"
                          "theirs from {}\n\nNext: {}\n",
                          at.expectations().string(), shell_command(invocation.program, next))));
  return 0;
}

}  // namespace

Command init_command() {
  const auto flags = std::make_shared<InitFlags>();
  return {"init",
          "Start a team's own cases, expectations and CI file; no file is overwritten",
          {"attest init --backend python:my_kernel.py:sdpa --device cuda"},
          {{"folder", &flags->folder, "DIR", "The root of your repository (default: here)"},
           {"--backend", &flags->lanes.backends, "[NAME=]B",
            "What CI tests; repeatable (default: python:my_kernel.py:sdpa)"},
           {"--device", &flags->lanes.device, "cpu|cuda[:N]", "Where CI tests it (default: cpu)"},
           json_option(flags->json)},
          [flags](const Invocation& invocation) { return init(*flags, invocation); }};
}

}  // namespace attest
