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
  for (const XmlElement& child : element.children) {
    if (child.tag == "system-out" || child.tag == "system-err") log += child.text + "\n";
  }
  return std::string(trimmed(log));
}

double total_of(const XmlElement& suite, const std::string& name) {
  return parse_number(suite.attribute(name)).value_or(0);
}

// For a test with no child that says how it ended. An unknown word must not become a pass.
Outcome stated_outcome(const XmlElement& element) {
  static const Strings passed = {"", "run", "completed", "pass", "passed", "success", "ok"};
  static const Strings skipped = {"notrun", "disabled", "skipped", "suppressed", "filtered", "ignored", "pending"};
  Outcome outcome = Outcome::pass;
  for (const char* name : {"status", "result"}) {
    const std::string word = lowercase(element.attribute(name));
    if (word.starts_with("fail")) return Outcome::mismatch;
    if (contains({"error", "interrupted", "cancelled"}, word)) return Outcome::error;
    if (contains(skipped, word)) {
      outcome = Outcome::skipped;
    } else if (!contains(passed, word)) {
      throw InputError(element.where,
                       printable(formatted("the test '{}' has the {} '{}'; expected run, passed, failed or skipped",
                                           element.attribute("name"), name, word)));
    }
  }
  return outcome;
}

TestRecord named_record(const XmlElement& element, const Surroundings& around) {
  TestRecord test{.suite = element.attribute("classname"), .name = element.attribute("name"), .group = around.group};
  if (test.suite.empty() || test.suite == test.name)
    test.suite = around.suite == test.name || around.suite == "(empty)" ? "" : around.suite;
  // Of the runners that leave a name empty, only GoogleTest gives a status.
  if (test.name.empty()) test.name = element.attributes.contains("status") ? suite_setup_name : "(unnamed)";
  test.seconds = parse_number(joined(split(element.attribute("time"), ','), ".")).value_or(0);
  return test;
}

TestRecord ended_by(TestRecord test, const XmlElement& ending, const std::string& log) {
  test.message = ending.attribute("message");
  test.outcome =
      ending.tag == "skipped" ? Outcome::skipped : outcome_of_failure(ending.tag.ends_with("error"), test.message, log);
  test.output = trimmed(ending.text).empty() ? log : ending.text;
  return test;
}

void describe_skip(TestRecord& skip, const XmlElement& test, const XmlElement& ending, bool by_pytest) {
  if (contains(lowercase(ending.attribute("type")), "xfail")) skip.skipped_by = "xfail";
  // pytest counts these lines from 0.
  const std::optional<int64_t> line = parse_integer(test.attribute("line"), 0, INT32_MAX);
  if (line && test.attributes.contains("file"))
    skip.place = formatted("{}:{}", test.attribute("file"), *line + int{by_pytest});
  find_place_of_skip(skip);
}

// Surefire's and nextest's earlier attempts are children of the test, and come first here.
void read_test(const XmlElement& element, const Surroundings& around, std::vector<ListedTest>& listed) {
  TestRecord test = named_record(element, around);
  const std::string own_log = log_of(element);
  const std::string& log = own_log.empty() ? around.log : own_log;
  const std::string status = element.attribute("status");
  const bool by_ctest =
      (status == "fail" || status == "notrun") && element.attribute("classname") == element.attribute("name");
  ListedTest endings;
  for (const XmlElement& child : element.children) {
    if (child.tag.starts_with("flaky") || child.tag.starts_with("rerun"))
      listed.push_back({ended_by(test, child, log)});
    if (child.tag != "failure" && child.tag != "error" && child.tag != "skipped") continue;
    TestRecord& ending = endings.emplace_back(ended_by(test, child, log));
    if (child.tag == "skipped") describe_skip(ending, element, child, around.by_pytest);
    if (by_ctest) ending.outcome = outcome_under_ctest(status, ending.message);
    if (by_ctest && ending.message.empty() && ending.output.empty())
      ending.message = "it failed; CTest before 3.27 does not say how";
  }
  if (endings.empty()) {
    test.outcome = stated_outcome(element);
    if (test.outcome == Outcome::skipped) test.message = "disabled or skipped by its suite";
    if (is_failure(test.outcome)) test.output = log;
    endings.push_back(std::move(test));
  }
  listed.push_back(std::move(endings));
}

// pytest leaves the test in which it was stopped with no name attribute, where other runners write an empty one.
bool is_unfinished(const XmlElement& test) {
  return !test.attributes.contains("name") && test.count("failure") + test.count("error") + test.count("skipped") == 0;
}

Surroundings inside(const XmlElement& suite, Surroundings around) {
  around.suite = suite.attribute("name");
  around.by_pytest |= around.suite == "pytest" || around.suite == "pytest tests";
  if (suite.tag == "testsuite" && !around.suite.empty())
    around.group += (around.group.empty() ? "" : "::") + around.suite;
  // Bazel keeps a test's log here. A log that tests share is left out: one test's words would excuse another's failure.
  around.log = suite.count("testcase") == 1 && suite.count("testsuite") == 0 ? log_of(suite) : "";
  return around;
}

void read_suite(const XmlElement& suite, const Surroundings& around, TestFile& found) {
  const auto earlier = std::ssize(found.tests);
  std::vector<ListedTest> listed;
  for (const XmlElement& child : suite.children) {
    if (child.tag == "testsuite" || child.tag == "testsuites") {
      read_suite(child, inside(child, around), found);
    } else if (child.tag == "testcase" && is_unfinished(child)) {
      found.aborted = true;
    } else if (child.tag == "testcase") {
      read_test(child, around, listed);
    } else if (child.tag == "failure" || child.tag == "error") {
      const TestRecord setup{.suite = around.suite, .name = suite_setup_name, .group = around.group};
      found.tests.push_back(ended_by(setup, child, log_of(suite)));
    }
  }
  const double failures = total_of(suite, "failures") + total_of(suite, "errors");
  const SuiteTotals totals{.by_pytest = around.by_pytest,
                           .tests = parse_number(suite.attribute("tests")),
                           .not_passed = failures + total_of(suite, "skipped")};
  std::ranges::move(records_of(std::move(listed), totals), std::back_inserter(found.tests));
  if (failures > 0 && std::none_of(found.tests.begin() + earlier, found.tests.end(), fails_its_run))
    found.hides_failures = true;
}

// Other formats have the same root, and keep their tests in elements that JUnit lacks.
void refuse_other_elements(const XmlElement& suite) {
  static const Strings without_tests = {"properties", "system-out", "system-err", "skipped", "testcase"};
  for (const XmlElement& child : suite.children) {
    if (child.tag == "testsuite" || child.tag == "testsuites") {
      refuse_other_elements(child);
    } else if (!contains(without_tests, child.tag)) {
      throw InputError(child.where,
                       formatted("expected JUnit's <testsuite> or <testcase>, found <{}>", printable(child.tag)));
    }
  }
}

// It has the elements of a run in which every test passed.
bool is_googletest_listing(const XmlElement& root) {
  return root.tag == "testsuites" && root.attribute("name") == "AllTests" && root.attributes.contains("tests") &&
         !root.attributes.contains("failures");
}

}  // namespace

TestFile read_junit(const Location& file) {
  if (!trimmed(file.source->text).starts_with('<'))
    throw InputError(file, "expected JUnit XML, or GoogleTest's XML or JSON");
  const XmlElement root = parse_xml(file);
  if (root.tag != "testsuites" && root.tag != "testsuite")
    throw InputError(root.where, formatted("expected <testsuites> or <testsuite>, found <{}>", root.tag));
  if (is_googletest_listing(root))
    throw InputError(root.where, "expected results, found the output of --gtest_list_tests");
  TestFile found;
  read_suite(root, inside(root, {}), found);
  if (found.tests.empty()) refuse_other_elements(root);
  return found;
}

}  // namespace attest
