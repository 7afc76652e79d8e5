#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "attest/sdk.h"
#include "gtest/suite.h"

namespace attest {
namespace detail {

inline void add_test(const std::string& suite, const std::string& name, const std::function<void()>& body) {
  class FunctionTest : public testing::Test {
   public:
    explicit FunctionTest(std::function<void()> function) : body_(std::move(function)) {}
    void TestBody() override { body_(); }

   private:
    std::function<void()> body_;
  };
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                        [body]() -> testing::Test* { return new FunctionTest(body); });
}

inline std::set<std::string> selected_tests() {
  std::set<std::string> names;
  const testing::TestSuite& suite = *testing::UnitTest::GetInstance()->current_test_suite();
  for (int i = 0; i < suite.total_test_count(); ++i) {
    if (suite.GetTestInfo(i)->should_run()) names.insert(suite.GetTestInfo(i)->name());
  }
  return names;
}

inline void report(const CaseVerdict& verdict) {
  if (verdict.kind == CaseVerdict::Kind::skipped) GTEST_SKIP() << verdict.message;
  if (verdict.kind == CaseVerdict::Kind::failed) GTEST_FAIL() << verdict.message;
}

}  // namespace detail

/// Adds a test for each of the suite's cases, one that fails if coverage is lost, and one that fails if the kernel
/// refuses them all. Call it before RUN_ALL_TESTS, for instance to initialise a global. The kernel runs in a second
/// process of this program, so a crash costs one test.
inline bool add_tests(const KernelSuite& suite) {
  if (const char* served = std::getenv(served_suite_variable)) {
    if (suite.name == served) detail::add_test(suite.name, serving_test, [suite] { serve(suite.hello, suite.kernel); });
    return true;
  }
  try {
    const auto runner = std::make_shared<SuiteRunner>(suite);
    for (const std::string& name : runner->test_names()) {
      detail::add_test(suite.name, name,
                       [runner, name] { detail::report(runner->take(name, detail::selected_tests)); });
    }
    detail::add_test(suite.name, "LosesNoCoverage",
                     [runner] { detail::report(runner->check_coverage(detail::selected_tests())); });
    detail::add_test(suite.name, "ComparesSomeCase", [runner] { EXPECT_EQ(runner->why_nothing_compares(), ""); });
  } catch (const std::exception& error) {
    detail::add_test(suite.name, "ListsItsCases", [what = std::string(error.what())] { GTEST_FAIL() << what; });
  }
  return true;
}

}  // namespace attest
