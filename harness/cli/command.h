#pragma once

#include <cstdio>
#include <functional>
#include <optional>
#include <variant>

#include "base/file.h"
#include "base/strings.h"

// Commands describe their flags as data, so that only main.cpp compiles the argument parser.
namespace attest {

struct Option {
  std::string name;  ///< "--flag", or a bare word for a positional argument.
  std::variant<bool*, int*, double*, std::string*, Strings*> target;
  std::string placeholder;
  std::string help;
  bool required = false;
};

/// How attest was called.
struct Invocation {
  std::string program;
  Strings arguments;
};

struct Command {
  std::string name;  ///< Two words for a subcommand.
  std::string summary;
  Strings examples;
  std::vector<Option> options;
  std::function<int(const Invocation&)> run;  ///< Returns the exit status.

  /// If set, it writes reports to its --out, or else to this folder. Should it fail, the earlier ones are set aside.
  std::optional<std::string> reports_folder;
  bool (*would_replace)(const Path& folder,
                        const Strings& arguments) = nullptr;  ///< Null if it replaces whatever report is there.

  Command& writing_reports_to(const std::string& default_folder, decltype(would_replace) replaces = nullptr) {
    reports_folder = default_folder;
    would_replace = replaces;
    return *this;
  }

  Command& with(const std::vector<Option>& more) {
    options.insert(options.end(), more.begin(), more.end());
    return *this;
  }
};

inline Option json_option(bool& json) { return {"--json", &json, "", "Print JSON"}; }

/// Secrets are redacted. Under GitHub Actions, nothing in the text can be taken for a workflow command.
void print(const std::string& text, std::FILE* stream = stdout);

/// In the order of --help.
std::vector<Command> all_commands();

Command run_command();
Command list_command();
Command repro_command();
Command triage_command();
Command shrink_command();
Command hunt_command();
Command record_command();
Command diff_command();
Command ingest_command();
Command bisect_command();
Command explain_command();
Command judge_command();
Command audit_command();
Command expect_command();
Command expect_add_command();
Command expect_prune_command();
Command init_command();
Command completion_command();
Command backends_command();
Command doctor_command();
Command selftest_command();
Command parity_command();
Command merge_command();
Command summary_command();
Command dashboard_command();
Command history_command();
Command history_add_command();
Command history_show_command();
Command history_forget_command();

}  // namespace attest
