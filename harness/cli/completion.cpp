#include "cli/completion.h"

#include "cli/command.h"
#include "lanes/backends.h"
#include "lanes/profile.h"
#include "model/precision.h"
#include "plan/plan.h"

namespace attest {
namespace {

Strings values_of(const Option& option) {
  if (option.name == "--backend") return Backends().names();
  if (option.name == "--profile") return profile_names({});
  if (option.name == "--precision") return names_of<PrecisionClass>();
  if (option.name == "--promise") return names_of<Promise>();
  if (option.name == "--convention") {
    Strings settings;
    for (const Convention& convention : all_conventions()) {
      for (const std::string& value : convention.values) settings.push_back(convention.name + ("=" + value));
    }
    return settings;
  }
  if (option.name == "--device") return {"cpu", "cuda"};
  if (option.placeholder.starts_with("SUITE")) return suite_names(Installation().suites());
  // In a placeholder such as DIR|FILE|none, the words in lower case stand for themselves.
  Strings literals = split(option.placeholder, '|');
  std::erase_if(literals, [](const std::string& word) { return word.empty() || word != lowercase(word); });
  return literals;
}

Strings options_or_values(const Command& command, const Strings& words) {
  const auto previous = std::ranges::find(command.options, words[words.size() - 2], &Option::name);
  if (previous != command.options.end() && previous->name.starts_with('-') &&
      !std::holds_alternative<bool*>(previous->target))
    return values_of(*previous);
  if (words.back().starts_with('-')) {
    Strings flags = {"--help"};
    for (const Option& option : command.options) flags.push_back(option.name);
    return flags;
  }
  const auto positional =
      std::ranges::find_if(command.options, [](const Option& option) { return option.name[0] != '-'; });
  return positional == command.options.end() ? Strings() : values_of(*positional);
}

Strings candidates(const Strings& words) {
  const Strings typed(words.begin(), words.end() - 1);
  Strings names;
  for (const Command& command : all_commands()) {
    const Strings name = split(command.name, ' ');
    const auto [rest, after] = std::ranges::mismatch(name, typed);
    if (rest == name.end() && command.run) return options_or_values(command, words);
    if (rest != name.end() && after == typed.end()) add_unique(names, *rest);
  }
  return names;
}

int print_script(const std::string& shell) {
  const Strings shells = {"bash", "zsh", "fish"};
  if (!contains(shells, shell)) throw InputError(unknown_name("shell", shell, shells));
  print(read_bytes(Installation().templates() / ("completion." + shell)));
  return 0;
}

}  // namespace

Strings completions(const Strings& words) {
  Strings found = candidates(words);
  std::erase_if(found, [&](const std::string& word) { return !word.starts_with(words.back()); });
  return found;
}

Command completion_command() {
  const auto shell = std::make_shared<std::string>();
  return {"completion",
          "Print the script that completes attest's commands in a shell",
          {"source <(attest completion bash)", "source <(attest completion zsh)", "attest completion fish | source"},
          {{"shell", shell.get(), "bash|zsh|fish", "The shell", true}},
          [shell](const Invocation&) { return print_script(*shell); }};
}

}  // namespace attest
