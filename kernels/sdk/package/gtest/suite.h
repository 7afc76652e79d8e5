#pragma once

#include <optional>
#include <set>

#include "sdk/worker.h"

// The part of <attest/gtest.h> that drives the attest program.
namespace attest {

struct KernelSuite {
  std::string name;                            ///< Of the test suite, and of the lane that rules can name.
  std::vector<std::string> cases = {"smoke"};  ///< As `attest list` takes them, --filter included.
  Hello hello;
  std::function<void(Task&)> kernel;
  std::vector<std::string> flags;  ///< For `attest run`, such as --expectations DIR.
};

/// Set in the process that serves that suite's kernel, from the test of this name.
constexpr const char* served_suite_variable = "ATTEST_GTEST_SUITE";
constexpr const char* serving_test = "ServeAttest";

struct CaseVerdict {
  enum class Kind { passed, skipped, failed };

  Kind kind = Kind::failed;
  std::string message;
  bool compared = false;
};

class SuiteRunner {
 public:
  /// Throws std::runtime_error if the cases cannot be listed.
  explicit SuiteRunner(KernelSuite suite);

  const std::vector<std::string>& test_names() const { return names_; }
  /// Runs that test's case together with the next ones that are `selected`, whose verdicts it keeps until taken.
  CaseVerdict take(const std::string& test_name, const std::function<std::set<std::string>()>& selected);
  /// Fails if the whole suite misses a `require`, or loses coverage in another way.
  CaseVerdict check_coverage(const std::set<std::string>& selected);
  /// Empty if some case is held to the reference.
  std::string why_nothing_compares();

 private:
  void run(const std::vector<size_t>& indices);
  size_t count_among(const std::set<std::string>& selected) const;

  KernelSuite suite_;
  std::vector<std::string> names_;
  std::vector<std::string> ids_;
  std::map<size_t, CaseVerdict> verdicts_;
  bool has_compared_ = false;
  std::optional<std::string> lost_coverage_;  ///< Once the whole suite has run.
};

}  // namespace attest
