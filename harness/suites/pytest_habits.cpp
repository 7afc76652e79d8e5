#include "suites/pytest_habits.h"

namespace attest {
namespace {

bool is_error_line(const std::string& line) { return trimmed(line).starts_with("E "); }

// Such as "tests/test_a.py:7: AssertionError".
bool is_place(const std::string& line) {
  return !line.starts_with(' ') && !line.starts_with('>') && contains(line, ".py:");
}

bool is_same_test(const TestRecord& a, const TestRecord& b) { return a.suite == b.suite && a.name == b.name; }

}  // namespace

std::string without_source(const std::string& text) {
  Strings lines = split(text, '\n');
  if (std::ranges::any_of(lines, is_error_line) &&
      std::ranges::any_of(lines, [](auto& line) { return contains(line, ".py:"); })) {
    std::erase_if(lines, [&](const std::string& line) { return !is_error_line(line) && !is_place(line); });
  } else if (contains(text, "Traceback (most recent call last):")) {
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("    "); });
  }
  return joined(lines, "\n");
}

void mark_retried_attempts(std::vector<TestRecord>& tests) {
  for (size_t next = tests.size(); next-- > 1;) {
    TestRecord& test = tests[next - 1];
    if (test.outcome != Outcome::pass || !is_same_test(test, tests[next])) continue;
    if (is_failure(tests[next].outcome)) {
      test = tests[next];
    } else {
      test.outcome = Outcome::mismatch;
      test.message = "it failed and was retried; the file does not say why";
    }
  }
}

void separate_teardowns(std::vector<TestRecord>& tests) {
  std::vector<TestRecord> all;
  for (TestRecord& test : tests) {
    if (test.message.starts_with("failed on teardown") || test.message == "test teardown failure") {
      if (all.empty() || !is_same_test(all.back(), test)) all.push_back({test.suite, test.name});
      test.name += " (teardown)";
    }
    all.push_back(std::move(test));
  }
  tests = std::move(all);
}

}  // namespace attest
