#include "suites/ingest.h"

#include <boost/regex.hpp>
#include <map>
#include <set>

#include "base/format.h"
#include "base/json_input.h"
#include "base/secrets.h"
#include "model/missing_gpu.h"
#include "model/symptom.h"
#include "results/attempts.h"
#include "suites/pytest_habits.h"

namespace attest {
namespace {

constexpr size_t max_text_bytes = 4000;

bool is_json(const Location& file) {
  const std::string_view text = trimmed(file.source->text);
  return text.starts_with('{') || text.starts_with('/');
}

// A folder may hold other JSON, such as an earlier report.
std::vector<Location> read_files(const Strings& paths) {
  std::vector<Location> files;
  for (const std::string& path : paths) {
    const size_t before = files.size();
    const bool is_folder = is_directory(Path(path));
    for (const Path& each : is_folder ? files_under(path, {".xml", ".json"}) : std::vector<Path>{path}) {
      Location file = read_text_file(each);
      const bool is_own = exists(each.parent_path() / "report.json") && each.filename() == "junit.xml";
      if (!is_folder || (is_json(file) ? is_json_with(file, "testsuites") : !is_own)) files.push_back(std::move(file));
    }
    if (files.size() == before) throw InputError(formatted("{} holds no JUnit or GoogleTest file", path));
  }
  return files;
}

// Tests of one name in different <testsuite> elements are different tests, not attempts at one.
void tell_namesakes_apart(std::vector<TestRecord>& tests) {
  std::map<std::pair<std::string, std::string>, std::set<std::string>> groups;
  for (const TestRecord& test : tests) groups[{test.suite, test.name}].insert(test.group);
  for (TestRecord& test : tests) {
    if (groups.at({test.suite, test.name}).size() == 1 || test.group.empty()) continue;
    const bool ends_with_suite = test.suite.empty() || ("::" + test.group).ends_with("::" + test.suite);
    test.suite = ends_with_suite ? test.group : test.group + "::" + test.suite;
  }
}

Result result_of(const TestRecord& test, const Lane& lane) {
  const std::string& name = test.name;
  const std::string output(trimmed(redacted(without_source(test.output))));
  Result result = joined_result(
      Identity{.case_id = test.suite.empty() ? name : test.suite + "::" + name,
               .lane = lane.name,
               .suite = test.suite,
               .test = name},
      Judgement{.outcome = test.outcome,
                .message = std::string(trimmed(redacted(without_source(test.message))).substr(0, max_text_bytes)),
                .compared = is_judged(test.outcome)},  // Bazel calls even a failed assertion an error.
      Trace{.seconds = test.seconds});
  result.where = redacted(test.place);
  if (!test.skipped_by.empty()) result.route = {test.skipped_by};
  if (result.message.empty()) result.message = output.substr(0, max_text_bytes);
  if (is_failure(test.outcome) && output != result.message)
    result.stderr_tail = output.substr(output.size() - std::min(output.size(), max_text_bytes));
  // A traceback may quote the words as source code, so only what the runner gives as the reason counts.
  result.join(unless_gpu_is_missing(result, headline_of(result)));
  return result;
}

}  // namespace

void find_place_of_skip(TestRecord& skip) {
  const auto is_a_place = [](const std::string& text) {
    const size_t colon = text.rfind(':');
    return colon != std::string::npos && Path(text.substr(0, colon)).has_extension() && !contains(text, "://") &&
           parse_integer(text.substr(colon + 1), 1, INT32_MAX);
  };
  const std::string first = first_line(skip.message), before_reason = skip.output.substr(0, skip.output.find(": "));
  static const boost::regex of_a_module(R"(\(['"](.*)['"], (\d+), ['"](?:Skipped: )?(.*)['"]\)\s*)");
  if (boost::smatch parts; first == "collection skipped" && boost::regex_match(skip.output, parts, of_a_module)) {
    skip.place = parts[1].str() + ":" + parts[2].str();
    skip.skipped_by = "module";
    skip.message = parts[3].str();
  } else if (is_a_place(first) && skip.message.size() > first.size()) {
    skip.place = first;
    skip.skipped_by = "GTEST_SKIP";
    skip.message = trimmed(skip.message.substr(first.size()));
    skip.output.clear();
  } else if (is_a_place(before_reason) && !contains(before_reason, "/_pytest/")) {
    skip.place = before_reason;
  }
}

Report ingest(const Strings& paths, const Lane& lane, RunInfo run) {
  std::vector<TestRecord> tests;
  for (const Location& file : read_files(paths)) {
    if (trimmed(file.source->text).empty())
      throw InputError(formatted("{} is empty; was its test run killed?", file.source->name));
    TestFile found = is_json(file) ? read_googletest_json(file) : read_junit(file);
    if (found.hides_failures)
      run.interrupted = formatted("{} counts failures or errors, but names no test that has one", file.source->name);
    if (found.aborted) run.interrupted = formatted("the test run of {} was aborted", file.source->name);
    std::ranges::move(found.tests, std::back_inserter(tests));
  }
  tell_namesakes_apart(tests);
  ResultMerger merger;
  for (const TestRecord& test : tests) {
    run.seconds += test.seconds;
    merger.add(result_of(test, lane));
  }
  return {std::move(run), {lane}, merger.finish()};
}

}  // namespace attest
