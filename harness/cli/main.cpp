#include <CLI/CLI.hpp>

#include "base/input_error.h"
#include "cli/command.h"
#include "cli/completion.h"
#include "cli/output_folder.h"
#include "protocol/forking.h"
#include "results/status.h"
#include "worker/keeper.h"

namespace attest {
namespace {

constexpr const char* exit_statuses =
    "Exit status: 0 green; 1 a new failure or an unexpected pass; 2 bad usage or input;\n"
    "3 infrastructure (an absent backend, an incomplete run, or a lane that compared nothing).";

void add_option(CLI::App& app, const Option& option) {
  std::visit(
      [&]<class T>(T* target) {
        if constexpr (std::is_same_v<T, bool>) {
          app.add_flag(option.name, *target, option.help);
        } else {
          CLI::Option* added = app.add_option(option.name, *target, option.help);
          added->type_name(option.placeholder)->required(option.required);
          if (option.name.starts_with('-')) added->allow_extra_args(false);
        }
      },
      option.target);
}

CLI::App* add_command(CLI::App& app, const Command& command) {
  const Strings words = split(command.name, ' ');
  CLI::App* parent = words.size() == 1 ? &app : app.get_subcommand(words.front())->require_subcommand(1);
  CLI::App* added = parent->add_subcommand(words.back(), command.summary);
  if (!command.examples.empty()) added->footer("Examples:\n  " + joined(command.examples, "\n  "));
  for (const Option& option : command.options) add_option(*added, option);
  return added;
}

// The shortest way to call this program again from the same folder.
std::string program_name(const std::filesystem::path& called) {
  if (!called.is_absolute()) return called;
  const std::filesystem::path relative = called.lexically_relative(std::filesystem::current_path());
  return relative.string().starts_with("..") ? called : relative.has_parent_path() ? relative : "." / relative;
}

// The parser's own message for a misspelt command or flag names no alternative.
void refuse_unknown_words(const Strings& arguments, const std::vector<Command>& commands) {
  if (arguments.empty() || arguments[0].starts_with('-')) return;
  Strings names, flags = {"--help"};
  for (const Command& command : commands) {
    names.push_back(split(command.name, ' ').front());
    if (names.back() != arguments[0]) continue;
    for (const Option& option : command.options) flags.push_back(option.name);
  }
  if (!contains(names, arguments[0])) throw InputError(unknown_name("command", arguments[0], names));
  std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with('-'); });
  for (const std::string& argument : arguments) {
    if (argument == "--") return;
    const std::string flag = split(argument, '=').front();
    if (flag.starts_with("--") && !contains(flags, flag)) throw InputError(unknown_name("flag", flag, flags));
  }
}

void clean_up_after_failure(const Strings& arguments) {
  for (const Command& command : all_commands()) {
    if (arguments.empty() || command.name != arguments[0] || !command.reports_folder) continue;
    const Path folder = output_folder_in(arguments, *command.reports_folder);
    if (command.would_replace == nullptr || command.would_replace(folder, arguments))
      set_stale_reports_aside(folder, arguments);
  }
}

int dispatch(int argc, char** argv) {
  const std::vector<Command> commands = all_commands();
  const Invocation invocation{program_name(argv[0]), {argv + 1, argv + argc}};
  if (argc > 2 && invocation.arguments[0] == completing_flag) {
    for (const std::string& word : completions({argv + 2, argv + argc})) print(word + "\n");
    return exit_ok;
  }
  CLI::App app("Holds attention kernels to a float64 reference.", "attest");
  app.set_version_flag("--version", "attest " ATTEST_VERSION);
  app.get_formatter()->enable_footer_formatting(false);
  std::vector<CLI::App*> parsers;
  parsers.reserve(commands.size());
  for (const Command& command : commands) parsers.push_back(add_command(app, command));
  app.require_subcommand(0, 1)->footer(exit_statuses);
  refuse_unknown_words(invocation.arguments, commands);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return exit_ok;
    clean_up_after_failure(invocation.arguments);
    return exit_bad_input;
  }
  for (size_t i = 0; i < commands.size(); ++i) {
    if (parsers[i]->parsed() && commands[i].run) return commands[i].run(invocation);
  }
  std::cerr << app.help();
  return exit_bad_input;
}

}  // namespace
}  // namespace attest

int main(int argc, char** argv) {
  using namespace attest;
  if (argc > 2 && std::string_view(argv[1]) == keeper_flag) keep_worker(argv + 2);
  if (argc == 3 && std::string_view(argv[1]) == adopting_keeper_flag) keep_child(std::stoi(argv[2]));
  try {
    const int status = dispatch(argc, argv);
    if ((std::fflush(stdout) == 0 && std::ferror(stdout) == 0) || status != exit_ok || errno == EPIPE) return status;
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  } catch (const std::exception& error) {
    std::fflush(stdout);
    print(std::string("error: ") + error.what() + '\n', stderr);
    clean_up_after_failure({argv + 1, argv + argc});
    return dynamic_cast<const InputError*>(&error) != nullptr ? exit_bad_input : exit_infrastructure;
  }
}
