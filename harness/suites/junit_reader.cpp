#include "base/format.h"
#include "suites/endings.h"
#include "suites/pytest_habits.h"
#include "suites/xml_file.h"

namespace attest {
namespace {

/// What a test takes from the elements around it.
struct Surroundings {
  std::string suite;
  std::string group;
  std::string log;
  bool by_pytest = false;
};

std::string log_of(const XmlElement& element) {
  std::string log;
  for (const auto& [tag, child] : element) {
    if (tag == "system-out" || tag == "system-err") log += child.data() + "\n";
  }
  return std::string(trimmed(log));
}

double total_of(const XmlElement& suite, const std::string& name) {
  return parse_number(attribute(suite, name)).value_or(0);
}

// The parser keeps no positions.
Location first_place_of(const std::string& text, const Location& file) {
  const size_t at = lowercase(file.source->text).find(text);
  return at == std::string::npos ? file : file.advanced(at);
}

// For a test with no child that says how it ended. An unknown word must not become a pass.
Outcome stated_outcome(const XmlElement& element, const Location& file) {
  static const Strings passed = {"", "run", "completed", "pass", "passed", "success", "ok"};
  static const Strings skipped = {"notrun", "disabled", "skipped", "suppressed", "filtered", "ignored", "pending"};
  Outcome outcome = Outcome::pass;
  for (const char* name : {"status", "result"}) {
    const std::string word = lowercase(attribute(element, name));
    if (word.starts_with("fail")) return Outcome::mismatch;
    if (contains({"error", "interrupted", "cancelled"}, word)) return Outcome::error;
    if (contains(skipped, word)) {
      outcome = Outcome::skipped;
    } else if (!contains(passed, word)) {
      throw InputError(first_place_of(formatted("{}=\"{}\"", name, word), file),
                       printable(formatted("the test '{}' has the {} '{}'; expected run, passed, failed or skipped",
                                           attribute(element, "name"), name, word)));
    }
  }
  return outcome;
}

TestRecord named_record(const XmlElement& element, const Surroundings& around) {
  TestRecord test{.suite = attribute(element, "classname"), .name = attribute(element, "name"), .group = around.group};
  if (test.suite.empty() || test.suite == test.name)
    test.suite = around.suite == test.name || around.suite == "(empty)" ? "" : around.suite;
  // Of the runners that leave a name empty, only GoogleTest gives a status.
  if (test.name.empty()) test.name = has_attribute(element, "status") ? suite_setup_name : "(unnamed)";
  test.seconds = parse_number(joined(split(attribute(element, "time"), ','), ".")).value_or(0);
  return test;
}

TestRecord ended_by(TestRecord test, const std::string& tag, const XmlElement& ending, const std::string& log) {
  test.message = attribute(ending, "message");
  test.outcome = tag == "skipped" ? Outcome::skipped : outcome_of_failure(tag.ends_with("error"), test.message, log);
  test.output = trimmed(ending.data()).empty() ? log : ending.data();
  return test;
}

// Surefire's and nextest's earlier attempts are children of the test, and come first here.
void read_test(const XmlElement& element, const Surroundings& around, const Location& file,
               std::vector<ListedTest>& listed) {
  TestRecord test = named_record(element, around);
  const std::string own_log = log_of(element);
  const std::string& log = own_log.empty() ? around.log : own_log;
  const std::string status = attribute(element, "status");
  const bool by_ctest =
      (status == "fail" || status == "notrun") && attribute(element, "classname") == attribute(element, "name");
  ListedTest endings;
  for (const auto& [tag, child] : element) {
    if (tag.starts_with("flaky") || tag.starts_with("rerun")) listed.push_back({ended_by(test, tag, child, log)});
    if (tag != "failure" && tag != "error" && tag != "skipped") continue;
    TestRecord& ending = endings.emplace_back(ended_by(test, tag, child, log));
    if (by_ctest) ending.outcome = outcome_under_ctest(status, ending.message);
    if (by_ctest && ending.message.empty() && ending.output.empty())
      ending.message = "it failed; CTest before 3.27 does not say how";
  }
  if (endings.empty()) {
    test.outcome = stated_outcome(element, file);
    if (test.outcome == Outcome::skipped) test.message = "disabled or skipped by its suite";
    if (is_failure(test.outcome)) test.output = log;
    endings.push_back(std::move(test));
  }
  listed.push_back(std::move(endings));
}

// pytest leaves the test in which it was stopped with no name attribute, where other runners write an empty one.
bool is_unfinished(const XmlElement& test) {
  return !has_attribute(test, "name") && test.count("failure") + test.count("error") + test.count("skipped") == 0;
}

Surroundings inside(const std::string& tag, const XmlElement& suite, Surroundings around) {
  around.suite = attribute(suite, "name");
  around.by_pytest |= around.suite == "pytest" || around.suite == "pytest tests";
  if (tag == "testsuite" && !around.suite.empty()) around.group += (around.group.empty() ? "" : "::") + around.suite;
  // Bazel keeps a test's log here. A log that tests share is left out: one test's words would excuse another's failure.
  around.log = suite.count("testcase") == 1 && suite.count("testsuite") == 0 ? log_of(suite) : "";
  return around;
}

void read_suite(const XmlElement& suite, const Surroundings& around, const Location& file, TestFile& found) {
  const auto earlier = std::ssize(found.tests);
  std::vector<ListedTest> listed;
  for (const auto& [tag, child] : suite) {
    if (tag == "testsuite" || tag == "testsuites") {
      read_suite(child, inside(tag, child, around), file, found);
    } else if (tag == "testcase" && is_unfinished(child)) {
      found.aborted = true;
    } else if (tag == "testcase") {
      read_test(child, around, file, listed);
    } else if (tag == "failure" || tag == "error") {
      const TestRecord setup{.suite = around.suite, .name = suite_setup_name, .group = around.group};
      found.tests.push_back(ended_by(setup, tag, child, log_of(suite)));
    }
  }
  const double failures = total_of(suite, "failures") + total_of(suite, "errors");
  const SuiteTotals totals{.by_pytest = around.by_pytest,
                           .tests = parse_number(attribute(suite, "tests")),
                           .not_passed = failures + total_of(suite, "skipped")};
  std::ranges::move(records_of(std::move(listed), totals), std::back_inserter(found.tests));
  if (failures > 0 && std::none_of(found.tests.begin() + earlier, found.tests.end(), fails_its_run))
    found.hides_failures = true;
}

// Other formats have the same root, and keep their tests in elements that JUnit lacks.
void refuse_other_elements(const XmlElement& suite, const Location& file) {
  static const Strings without_tests = {"<xmlattr>", "properties", "system-out", "system-err", "skipped", "testcase"};
  for (const auto& [tag, child] : suite) {
    if (tag == "testsuite" || tag == "testsuites") {
      refuse_other_elements(child, file);
    } else if (!contains(without_tests, tag)) {
      throw InputError(first_place_of("<" + tag, file),
                       formatted("expected JUnit's <testsuite> or <testcase>, found <{}>", printable(tag)));
    }
  }
}

// It has the elements of a run in which every test passed.
bool is_googletest_listing(const XmlElement& root) {
  const auto all = root.get_child_optional("testsuites");
  return all && attribute(*all, "name") == "AllTests" && has_attribute(*all, "tests") &&
         !has_attribute(*all, "failures");
}

}  // namespace

TestFile read_junit(const Location& file) {
  if (!trimmed(file.source->text).starts_with('<'))
    throw InputError(file, "expected JUnit XML, or GoogleTest's XML or JSON");
  const XmlElement root = parse_xml(file);
  if (root.count("testsuites") + root.count("testsuite") == 0) {
    const std::string tag = root.empty() ? "" : root.front().first;
    throw InputError(first_place_of("<" + tag, file),
                     formatted("expected <testsuites> or <testsuite>, found <{}>", printable(tag)));
  }
  if (is_googletest_listing(root))
    throw InputError(first_place_of("<testsuites", file), "expected results, found the output of --gtest_list_tests");
  TestFile found;
  read_suite(root, {}, file, found);
  if (found.tests.empty()) refuse_other_elements(root, file);
  return found;
}

}  // namespace attest
