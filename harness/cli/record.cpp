#include <unistd.h>

#include "base/format.h"
#include "base/secrets.h"
#include "cli/command.h"
#include "lanes/installation.h"
#include "record/case_list.h"
#include "record/watched_command.h"
#include "system/scratch.h"

namespace attest {
namespace {

struct RecordFlags {
  std::string out;
  Strings command;
};

// Before the command runs, which may take hours.
void check_destination(const Path& out) {
  if (!has_yaml_extension(out))
    throw InputError(printable(formatted("--out must name a .yaml file, found '{}'", out.string())));
  if (exists(out) && !(is_regular_file(out) && (is_empty(out) || is_recorded_case_file(out))))
    throw InputError(printable(formatted("--out would overwrite {}, which is no recording", out.string())));
  const Path folder = absolute(out).parent_path();
  std::error_code failed;
  create_directories(folder, failed);
  if (failed || access(folder.c_str(), W_OK) != 0)
    throw InputError(printable(formatted("--out: cannot write to {}", folder.string())));
}

int record(const RecordFlags& flags, const Invocation& invocation) {
  check_destination(flags.out);
  const ScratchFolder logs;
  const int status = run_watched(flags.command, Installation().share() / "python/record", logs.path());
  const Recording recording = read_recording(logs.path());
  for (const auto& [problem, count] : recording.problems)
    print(printable(formatted("attest: {} left out: {}\n", counted(count, "call"), problem)), stderr);
  if (recording.calls.empty()) {
    print(
        printable(formatted(
            "attest: saw no attention call{}, so {} is not written. It sees torch's function and the serving APIs, but "
            "not under torch.compile or vmap, on nested tensors, or under python -I or -E.\n",
            recording.problems.empty() ? "" : " that a case can state", flags.out)),
        stderr);
    return status;
  }
  const std::vector<ListedCase> cases = few_cases_for(recording.calls);
  const Strings arguments(flags.command.begin() + 1, flags.command.end());
  write_file_atomically(flags.out, recorded_case_file(cases, redacted(shell_command(flags.command[0], arguments))));
  size_t calls = 0;
  for (const ListedCase& listed : cases) calls += listed.calls;
  print(printable(formatted("attest: {} became {}. To run them: {} --backend BACKEND\n", counted(calls, "call"),
                            counted(cases.size(), "case"), shell_command(invocation.program, {"run", flags.out}))),
        stderr);
  return status;
}

}  // namespace

Command record_command() {
  const auto flags = std::make_shared<RecordFlags>();
  return Command{"record",
                 "Run a Python program unchanged, and write its attention calls as a case file",
                 {"attest record --out cases/my_model.yaml -- python generate.py"},
                 {{"--out", &flags->out, "FILE", "The case file to write", true},
                  {"command", &flags->command, "COMMAND", "After --: the program and its arguments", true}},
                 [flags](const Invocation& invocation) { return record(*flags, invocation); }};
}

}  // namespace attest
