#include "suites/test_suite.h"

namespace attest {
namespace {

constexpr std::string_view run_mark = "[ RUN      ] ";
constexpr size_t max_argument_bytes = 100'000;

Steps parse_listing(const std::string& output) {
  Steps steps;
  std::string suite;
  for (const std::string& line : split(output, '\n')) {
    const Strings parts = words(line.substr(0, line.find('#')));
    if (parts.size() != 1) continue;
    if (!line.starts_with(' '))
      suite = parts[0].ends_with('.') ? parts[0] : "";
    else if (!suite.empty())
      steps.push_back({suite + parts[0]});
  }
  return steps;
}

std::string rest_of_line(const std::string& output, size_t from) { return first_line(output.substr(from, 4000)); }

class GoogleTestSuite : public TestSuite {
 public:
  explicit GoogleTestSuite(const SuiteCommand& command) : command_(command) {}

  Steps steps() override {
    const std::string listing = command_.run({"--gtest_list_tests"}, {});
    Steps listed = parse_listing(listing);
    if (listed.empty())
      command_.complain("--gtest_list_tests gave no test; if the command runs pytest, add --framework pytest", listing);
    const bool shuffled = !setting("--gtest_shuffle", "GTEST_SHUFFLE").empty();
    if (shuffled && setting("--gtest_random_seed", "GTEST_RANDOM_SEED").empty())
      throw InputError("--gtest_shuffle needs the failing run's seed: add --gtest_random_seed=N from its log");
    return shuffled || std::getenv("GTEST_TOTAL_SHARDS") != nullptr ? steps_of_a_run() : listed;
  }

  std::optional<bool> last_fails(const Steps& steps) override {
    std::string filter = filter_for(steps);
    if (filter.size() > max_argument_bytes) {
      write_file_atomically(command_.scratch() / "flags", filter + "\n");
      filter = "--gtest_flagfile=" + (command_.scratch() / "flags").string();
    }
    const std::string output = run(filter, {{"GTEST_TOTAL_SHARDS", std::nullopt}, {"GTEST_SHARD_INDEX", std::nullopt}});
    const std::string& name = steps.back().name;
    const size_t start = output.find(std::string(run_mark) + name + "\n");
    if (start == std::string::npos) return std::nullopt;
    const auto ends_with = [&](const char* mark) {
      return output.find(mark + name + " ", start) != std::string::npos ||
             output.find(mark + name + "\n", start) != std::string::npos;
    };
    if (contains(output, "[  FAILED  ] " + split(name, '.').front() + ": SetUpTestSuite")) return true;
    return ends_with("[  SKIPPED ] ") ? std::nullopt : std::optional(!ends_with("[       OK ] "));
  }

  Strings command_for(const Steps& steps) const override {
    Strings command = command_.words();
    std::erase_if(command, [](const std::string& word) { return word.starts_with("--gtest_filter="); });
    command.push_back(filter_for(steps));
    return command;
  }

 private:
  static std::string filter_for(const Steps& steps) {
    Strings names;
    for (const Step& step : steps) names.push_back(step.name);
    return "--gtest_filter=" + joined(names, ":");
  }

  // The value of --gtest_NAME or GTEST_NAME; empty if it is off.
  std::string setting(const std::string& flag, const char* variable) const {
    std::string value = environment_variable(variable);
    for (const std::string& word : command_.words()) {
      if (split(word, '=').front() == flag) value = word == flag ? "1" : word.substr(flag.size() + 1);
    }
    return parse_boolean(value) == false ? "" : value;
  }

  // Releases before 1.11 refuse the last two flags, so they are countered only where they are given.
  std::string run(const std::string& filter, Environment environment) const {
    Strings more = {filter, "--gtest_color=no", "--gtest_repeat=1", "--gtest_break_on_failure=0"};
    std::erase(more, "");
    for (const std::string flag : {"--gtest_brief", "--gtest_fail_fast"}) {
      if (std::ranges::any_of(command_.words(), [&](auto& word) { return word.starts_with(flag); }))
        more.push_back(flag + "=0");
    }
    for (const char* name : {"GTEST_BRIEF", "GTEST_FAIL_FAST"}) environment[name] = std::nullopt;
    more.emplace_back("--gtest_output=");  // The user's own results stay as they are.
    return command_.run(more, environment);
  }

  // A filter does not change the order that a seed gives.
  Steps steps_of_a_run() const {
    const std::string output = run("", {});
    Steps steps;
    for (size_t at = 0; (at = output.find(run_mark, at)) != std::string::npos;)
      steps.push_back({rest_of_line(output, at += run_mark.size())});
    return steps;
  }

  const SuiteCommand& command_;
};

}  // namespace

std::unique_ptr<TestSuite> googletest_suite(const SuiteCommand& command) {
  return std::make_unique<GoogleTestSuite>(command);
}

}  // namespace attest
