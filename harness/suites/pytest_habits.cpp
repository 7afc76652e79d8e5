#include "suites/pytest_habits.h"

#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "base/format.h"
#include "model/symptom.h"

namespace attest {
namespace {

bool is_error_line(const std::string& line) { return trimmed(line).starts_with("E "); }

// Such as "tests/test_a.py:7: AssertionError".
bool is_place(const std::string& line) {
  return !line.starts_with(' ') && !line.starts_with('>') && contains(line, ".py:");
}

using TestName = std::pair<std::string, std::string>;

TestName test_name_of(const ListedTest& test) { return {test.front().suite, test.front().name}; }

TestRecord pass_of(const TestRecord& test) { return {.suite = test.suite, .name = test.name, .group = test.group}; }

bool is_teardown_error(const TestRecord& test) {
  return test.message.starts_with("failed on teardown") || test.message == "test teardown failure";
}

// Subtests can make up for retries in pytest's total, so there a repeated name is a retry. The exception is a run that
// repeats every test, as under `--dist each`, and counts each.
bool lists_retries(const std::vector<ListedTest>& listed, const SuiteTotals& totals) {
  const auto size = static_cast<double>(listed.size());
  if (totals.tests.value_or(size) < size) return true;
  if (!totals.by_pytest) return false;
  std::map<TestName, size_t> listings;
  for (const ListedTest& test : listed) {
    if (!is_teardown_error(test.front())) ++listings[test_name_of(test)];
  }
  std::set<size_t> counts;
  for (const auto& [name, count] : listings) counts.insert(count);
  return counts.size() > 1 || totals.tests != size;
}

// pytest-rerunfailures lists a failed attempt without its failure. Under xdist, other tests come before the next one.
void mark_retried_attempts(std::vector<ListedTest>& listed) {
  std::map<TestName, const ListedTest*> next_attempts;
  for (ListedTest& test : listed | std::views::reverse) {
    const ListedTest* next = std::exchange(next_attempts[test_name_of(test)], &test);
    if (next == nullptr || std::ranges::any_of(test, fails_its_run)) continue;
    if (std::ranges::any_of(*next, fails_its_run)) {
      test = *next;
    } else {
      test.resize(1);
      test.front().outcome = Outcome::mismatch;
      test.front().message = "it failed and was retried; the file does not say why";
    }
  }
}

// pytest writes a skipped subtest exactly as a skipped test. Only its totals show that other subtests passed, and
// whose they were is certain only if there is one test. One of the passes is that of the test itself.
void separate_skipped_subtest(std::vector<ListedTest>& listed, const SuiteTotals& totals) {
  if (listed.size() != 1 || totals.tests.value_or(0) - totals.not_passed < 2) return;
  ListedTest skips = listed.front();
  if (!std::ranges::all_of(skips, [](const TestRecord& test) { return test.outcome == Outcome::skipped; })) return;
  listed.front() = {pass_of(skips.front())};
  for (TestRecord& skip : skips) skip.name += " (subtest)";
  listed.push_back(std::move(skips));
}

// The first failure stands for the test. Under pytest, further ones are other subtests', but for its closing count.
void add_endings(const ListedTest& endings, bool by_pytest, std::vector<TestRecord>& records) {
  std::set<std::string> symptoms;
  for (TestRecord ending : endings) {
    if (!fails_its_run(ending)) continue;
    const bool is_count = ending.message.starts_with("contains ") && contains(ending.message, " failed subtest");
    if (!symptoms.empty() && (!by_pytest || is_count)) continue;
    if (!symptoms.insert(without_numbers(first_line(ending.message))).second) continue;
    if (symptoms.size() > 1) {
      ending.name += formatted(" (failure {})", symptoms.size());
      ending.seconds = 0;
    }
    records.push_back(std::move(ending));
  }
  if (symptoms.empty()) records.push_back(endings.front());
}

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

std::vector<TestRecord> records_of(std::vector<ListedTest> listed, const SuiteTotals& totals) {
  if (lists_retries(listed, totals)) mark_retried_attempts(listed);
  if (totals.by_pytest) separate_skipped_subtest(listed, totals);
  std::vector<TestRecord> records;
  std::set<TestName> seen;
  for (const ListedTest& test : listed) {
    ListedTest endings;
    std::ranges::remove_copy_if(test, std::back_inserter(endings), is_teardown_error);
    // After a failure, the teardown is listed apart. Otherwise it stands alone for a test that passed.
    const bool is_new = seen.insert(test_name_of(test)).second;
    if (endings.empty() && is_new) endings.push_back(pass_of(test.front()));
    if (!endings.empty()) add_endings(endings, totals.by_pytest, records);
    for (TestRecord record : test) {
      if (!is_teardown_error(record)) continue;
      record.name += " (teardown)";
      records.push_back(std::move(record));
    }
  }
  return records;
}

}  // namespace attest
