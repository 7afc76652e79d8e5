#include "base/format.h"
#include "base/secrets.h"
#include "cli/flags.h"
#include "protocol/json_values.h"

namespace attest {
namespace {

struct InitFlags {
  std::string folder = ".";
  LaneFlags lanes;
  bool json = false;
};

std::string workflow_for(const LaneFlags& lanes, const Installation& installation) {
  const std::string arguments(trimmed(shell_command("_", lanes.arguments()).substr(1)));
  if (contains(arguments, "${{")) throw InputError("GitHub Actions would evaluate the '${{' in these flags");
  Strings lines = split(read_bytes(installation.share() / "ci/github/workflows/attest-pull-request.yml"), '\n');
  for (std::string& line : lines) {
    if (line.starts_with("  SUITE:")) line = "  SUITE: pr cases";
    if (line.starts_with("  LANES:")) line = "  LANES: " + dump(arguments);
    if (line.starts_with("    runs-on:"))
      line = lanes.lanes.device == "cpu" ? "    runs-on: [self-hosted, attest]"
                                         : "    runs-on: [self-hosted, attest, gpu]";
  }
  return joined(lines, "\n");
}

int init(InitFlags flags, const Invocation& invocation) {
  const Backends backends;
  const Installation& at = backends.installation;
  LaneOptions& lanes = flags.lanes.lanes;
  if (lanes.backends.empty()) lanes.backends = {"python:my_kernel.py:sdpa"};
  // These two refuse what the workflow's run would.
  resolve_lanes(lanes, backends);
  flags.lanes.run_options();
  if (const std::string typed = joined(flags.lanes.arguments(), " "); redacted(typed) != typed)
    throw InputError("a command holds what looks like a secret, and the workflow would record it");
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
  Strings next = flags.lanes.arguments();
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
  Command command{"init",
                  "Start a team's own cases, expectations and CI file; no file is overwritten",
                  {"attest init --backend python:my_kernel.py:sdpa --device cuda"},
                  {{"folder", &flags->folder, "DIR", "The root of your repository (default: here)"}},
                  [flags](const Invocation& invocation) { return init(*flags, invocation); }};
  command.with(flags->lanes.options()).with({json_option(flags->json)});
  std::ranges::find(command.options, "--backend", &Option::name)->help =
      "What CI tests; repeatable (default: python:my_kernel.py:sdpa)";
  return command;
}

}  // namespace attest
