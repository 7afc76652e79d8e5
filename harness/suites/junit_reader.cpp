#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include "suites/pytest_habits.h"
#include "text/format.h"

namespace attest {
namespace {

using Tree = boost::property_tree::ptree;

// The parser recurses, and takes any end tag for the one that is due, so the tags are checked before it sees them.
void check_tags(const Location& file) {
  constexpr size_t max_depth = 64;
  const std::string_view text = file.source->text;
  std::vector<std::string_view> open;
  const auto past = [&](std::string_view end, size_t from) {
    const size_t at = text.find(end, from);
    return at == std::string_view::npos ? at : at + end.size();
  };
  for (size_t at = 0; (at = text.find('<', at)) != std::string_view::npos;) {
    const std::string_view tag = text.substr(at);
    if (tag.starts_with("<!") || tag.starts_with("<?")) {
      at = past(tag.starts_with("<!--") ? "-->" : tag.starts_with("<![CDATA[") ? "]]>" : ">", at);
      continue;
    }
    const size_t start = std::exchange(at, text.find_first_of("\"'>", at));
    while (at < text.size() && text[at] != '>') at = text.find_first_of("\"'>", past(text.substr(at, 1), at + 1));
    if (at >= text.size()) break;
    const size_t first = tag.starts_with("</") ? 2 : 1;
    const std::string_view name = tag.substr(first, tag.find_first_of(" \t\n/>", first) - first);
    if (first == 2 && (open.empty() || open.back() != name))
      throw InputError(file.advanced(start), open.empty() ? "this end tag closes nothing"
                                                          : formatted("expected </{}>", printable(open.back())));
    if (first == 2) open.pop_back();
    if (first == 1 && text[at - 1] != '/') open.push_back(name);
    if (open.size() > max_depth)
      throw InputError(file.advanced(start), formatted("nested deeper than {} levels", max_depth));
  }
  if (!open.empty()) {
    throw InputError(
        file.advanced(text.find_last_not_of(" \t\n")),
        formatted("the file ends inside <{}>; was its test run killed, or the disk full?", printable(open.back())));
  }
}

void lowercase_names(Tree& element) {
  Tree renamed(element.data());
  for (auto& [name, child] : element) {
    lowercase_names(child);
    renamed.push_back({lowercase(name), {}})->second.swap(child);
  }
  element.swap(renamed);
}

// The parser would keep both values, and give the first.
void refuse_repeated_attributes(const Tree& element, const Location& file) {
  for (const auto& [tag, child] : element) {
    refuse_repeated_attributes(child, file);
    if (tag != "<xmlattr>") continue;
    for (const auto& [name, value] : child) {
      if (child.count(name) == 1) continue;
      throw InputError(printable(formatted("{}: the attribute '{}' is repeated in the element named '{}'",
                                           file.source->name, name, child.get("name", ""))));
    }
  }
}

Tree parse_xml(const Location& file) {
  if (!trimmed(file.source->text).starts_with('<'))
    throw InputError(file, "expected JUnit XML, or GoogleTest's XML or JSON");
  check_tags(file);
  std::istringstream stream(file.source->text);
  Tree root;
  try {
    read_xml(stream, root, boost::property_tree::xml_parser::no_comments);
  } catch (const boost::property_tree::xml_parser_error& error) {
    throw InputError(formatted("{}:{}: invalid XML: {}", file.source->name, error.line(), error.message()));
  }
  lowercase_names(root);
  refuse_repeated_attributes(root, file);
  return root;
}

std::string attribute(const Tree& element, const std::string& name) { return element.get("<xmlattr>." + name, ""); }

// CTest and Bazel say in the message how a program ended.
Outcome failure_of(bool is_error, const std::string& message) {
  const std::string word = lowercase(trimmed(message));
  if (word == "timeout" || word.starts_with("timed out")) return Outcome::timeout;
  const bool signalled = word.starts_with("exited with error code ") && parse_number(word.substr(23)).value_or(0) > 128;
  if (signalled ||
      contains({"segfault", "illegal", "numerical", "subprocess aborted", "subprocess killed", "bus error"}, word) ||
      (contains(word, "worker '") && contains(word, "' crashed while running")))
    return Outcome::crash;
  return is_error ? Outcome::error : Outcome::mismatch;
}

void read_test(const Tree& element, const std::string& suite, std::vector<TestRecord>& tests) {
  TestRecord test{attribute(element, "classname"), attribute(element, "name")};
  if (test.suite.empty() || test.suite == test.name) test.suite = suite == test.name || suite == "(empty)" ? "" : suite;
  test.seconds = parse_number(joined(split(attribute(element, "time"), ','), ".")).value_or(0);
  const auto ended = [&](Outcome outcome, const Tree& child) {
    TestRecord record = test;
    record.outcome = outcome;
    record.message = attribute(child, "message");
    record.output = trimmed(child.data()).empty() ? element.get("system-out", "") : child.data();
    return record;
  };
  std::optional<TestRecord> last;
  for (const auto& [tag, child] : element) {
    const bool is_error = tag.ends_with("error");
    const Outcome failure = failure_of(is_error, attribute(child, "message"));
    if (tag.starts_with("flaky") || tag.starts_with("rerun")) {
      tests.push_back(ended(failure, child));
    } else if ((tag == "failure" || tag == "error") && !(last && is_failure(last->outcome))) {
      last = ended(failure, child);
    } else if (tag == "skipped" && !last) {
      last = ended(Outcome::skipped, child);
      // CTest fails a run over these, but lists them as skipped.
      if (contains({"Unable to find executable", "Fixture dependency failed", "Required Files Missing"}, last->message))
        last->outcome = Outcome::not_run;
    }
  }
  const std::string status = lowercase(attribute(element, "status"));
  if (!last && (status.starts_with("fail") || status == "error")) last = ended(Outcome::mismatch, {});
  if (!last &&
      (contains({"notrun", "disabled", "skipped"}, status) || lowercase(attribute(element, "result")) == "skipped")) {
    last = ended(Outcome::skipped, {});
    last->message = "disabled or skipped by its suite";
  }
  tests.push_back(last.value_or(test));
}

void read_suites(const Tree& parent, const std::string& suite, TestFile& file) {
  std::vector<TestRecord> tests;
  for (const auto& [tag, child] : parent) {
    if (tag == "testcase") read_test(child, suite, tests);
    if (tag != "testsuite" && tag != "testsuites") continue;
    for (const char* total : {"failures", "errors"})
      file.claims_failures |= parse_number(attribute(child, total)).value_or(0) > 0;
    read_suites(child, attribute(child, "name"), file);
  }
  // pytest leaves the test in which it was stopped without a name.
  file.aborted |= std::erase_if(tests, [](const TestRecord& test) {
                    return test.name.empty() && test.outcome == Outcome::pass;
                  }) > 0;
  if (parse_number(attribute(parent, "tests")).value_or(INFINITY) < static_cast<double>(tests.size()))
    mark_retried_attempts(tests);
  separate_teardowns(tests);
  std::ranges::move(tests, std::back_inserter(file.tests));
}

}  // namespace

TestFile read_junit(const Location& file) {
  const Tree root = parse_xml(file);
  if (root.count("testsuites") + root.count("testsuite") == 0) {
    throw InputError(formatted("{}: expected <testsuites> or <testsuite>, found <{}>", file.source->name,
                               root.empty() ? "" : printable(root.front().first)));
  }
  TestFile found;
  read_suites(root, "", found);
  return found;
}

}  // namespace attest
