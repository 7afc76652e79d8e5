// Drives pytest through the plugin attest_bisect.py, which describes the files that they exchange.
#include <set>

#include "base/members.h"
#include "results/json_fields.h"
#include "suites/test_suite.h"

namespace attest {
namespace {

struct Collection {
  std::string python;
  Strings given;    ///< All of pytest's arguments.
  Strings options;  ///< Those that name no tests, and what turns off other processes and reruns.
  Strings files;
  Strings tests;
  TextMap file_of;
};

void fields(Collection& collection, auto&& field) { members_of(collection, field); }

class PytestSuite : public TestSuite {
 public:
  PytestSuite(const SuiteCommand& command, Path plugins) : command_(command), plugins_(std::move(plugins)) {}

  Steps steps() override {
    const std::string output = run(Json::object());
    if (exists(answer())) read_json(parse_json(read_text_file(answer())), collection_);
    if (collection_.tests.empty()) command_.complain("pytest collected no test", output);
    Steps steps;
    for (const std::string& file : collection_.files) steps.push_back({file, true});
    for (const std::string& test : collection_.tests) steps.push_back({test});
    return steps;
  }

  std::optional<bool> last_fails(const Steps& steps) override {
    Strings tests;
    for (const Step& step : steps) {
      if (!step.is_import) tests.push_back(step.name);
    }
    run({{"files", files_of(steps)}, {"tests", tests}});
    const std::string outcome = exists(answer()) ? read_bytes(answer()) : "skipped";
    return outcome == "skipped" ? std::nullopt : std::optional(outcome != "passed");
  }

  Strings command_for(const Steps& steps) const override {
    Strings command = command_.words();
    const Strings& given = collection_.given;
    // A wrapper that adds arguments of its own cannot be told to leave them out.
    if (given.size() < command.size() && std::equal(given.rbegin(), given.rend(), command.rbegin()) &&
        !contains(command.back(), "pytest "))
      command.resize(command.size() - given.size());
    else
      command = {collection_.python, "-m", "pytest"};
    command.insert(command.end(), collection_.options.begin(), collection_.options.end());
    // pytest imports files and runs tests in the order of its arguments. A whole file takes a deselection of all its
    // tests, which is by node id.
    std::set<std::string> tested;
    for (const Step& step : steps) {
      if (!step.is_import) tested.insert(collection_.file_of.at(step.name));
    }
    const Strings files = files_of(steps);
    auto next_file = files.begin();
    const auto import_up_to = [&](auto end) {
      for (; next_file < end; ++next_file) {
        if (!tested.contains(*next_file)) add_import(*next_file, command);
      }
    };
    for (const Step& step : steps) {
      if (step.is_import) continue;
      const std::string& file = collection_.file_of.at(step.name);
      import_up_to(std::ranges::find(files, file));
      command.push_back(file + step.name.substr(std::min(step.name.find("::"), step.name.size())));
    }
    import_up_to(files.end());
    return command;
  }

 private:
  Path answer() const { return command_.scratch() / "answer"; }

  void add_import(const std::string& file, Strings& command) const {
    command.push_back(file);
    const auto test =
        std::ranges::find_if(collection_.file_of, [&](const auto& entry) { return entry.second == file; });
    if (test != collection_.file_of.end())
      command.push_back("--deselect=" + test->first.substr(0, test->first.find("::")) + "::");
  }

  Strings files_of(const Steps& steps) const {
    std::set<std::string> needed;
    for (const Step& step : steps) needed.insert(step.is_import ? step.name : collection_.file_of.at(step.name));
    Strings files = collection_.files;
    std::erase_if(files, [&](const std::string& file) { return !needed.contains(file); });
    return files;
  }

  std::string run(const Json& request) const {
    const auto extended = [](const char* variable, const char* separator, const std::string& item) {
      const char* value = std::getenv(variable);
      return value == nullptr || *value == 0 ? item : value + (separator + item);
    };
    remove(answer());
    write_file_atomically(command_.scratch() / "request", dump(request));
    return command_.run({}, {{"ATTEST_BISECT", command_.scratch()},
                             {"PYTHONPATH", extended("PYTHONPATH", ":", plugins_)},
                             {"PYTEST_PLUGINS", extended("PYTEST_PLUGINS", ",", "attest_bisect")}});
  }

  const SuiteCommand& command_;
  Path plugins_;
  Collection collection_;
};

}  // namespace

std::unique_ptr<TestSuite> pytest_suite(const SuiteCommand& command, const Installation& installation) {
  return std::make_unique<PytestSuite>(command, installation.share() / "python");
}

}  // namespace attest
