#include "base/json_input.h"
#include "base/members.h"
#include "suites/ingest.h"

namespace attest {
namespace {

struct Remark {
  std::string text;
};

void fields(Remark& remark, auto&& field) {
  field("failure", remark.text);
  field("message", remark.text);
}

struct Test {
  std::string name, status, result, time;
  std::vector<Remark> failures, skipped;
};

// A listing of tests has no status.
void fields(Test& test, auto&& field) { members_of(test, field, {"status"}); }

struct Suite {
  std::string name;
  std::vector<Test> testsuite;
};

void fields(Suite& suite, auto&& field) { members_of(suite, field, {"testsuite"}); }

struct Run {
  double failures = 0;
  std::vector<Suite> testsuites;
};

void fields(Run& run, auto&& field) { members_of(run, field, {"testsuites"}); }

TestRecord record_of(const Test& test, const std::string& suite) {
  TestRecord record{.suite = suite,
                    .name = test.name.empty() ? suite_setup_name : test.name,
                    .seconds = parse_number(split(test.time, 's').front()).value_or(0),
                    .group = suite};
  if (!test.failures.empty()) {
    record.outcome = Outcome::mismatch;
    record.message = test.failures[0].text;
    for (const Remark& failure : test.failures) record.output += failure.text + "\n";
  } else if (lowercase(test.status) == "notrun" || lowercase(test.result) == "skipped") {
    record.outcome = Outcome::skipped;
    record.message = test.skipped.empty() ? "disabled or skipped by its suite" : test.skipped[0].text;
    find_place_of_skip(record);
  }
  return record;
}

}  // namespace

TestFile read_googletest_json(const Location& file) {
  Run run;
  read_input(parse_json(file), run, file.source->name + ": GoogleTest results");
  TestFile found;
  for (const Suite& suite : run.testsuites) {
    for (const Test& test : suite.testsuite) found.tests.push_back(record_of(test, suite.name));
  }
  found.hides_failures = run.failures > 0 && std::ranges::none_of(found.tests, fails_its_run);
  return found;
}

}  // namespace attest
