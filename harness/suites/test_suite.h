#pragma once

#include <memory>

#include "lanes/installation.h"
#include "suites/suite_command.h"

namespace attest {

/// Something that a test process does, and that may leave state behind.
struct Step {
  std::string name;
  bool is_import = false;  ///< Of a test file, as pytest collects it; otherwise a test.
};

using Steps = std::vector<Step>;

/// A suite whose tests can be run in any subset. Its methods throw InputError or Interrupted.
class TestSuite {
 public:
  virtual ~TestSuite() = default;

  /// In the order of a whole run.
  virtual Steps steps() = 0;
  /// Takes those steps in a new process, and says whether the last failed. Empty if it was skipped or not reached.
  virtual std::optional<bool> last_fails(const Steps& steps) = 0;
  /// The command that does the same without attest.
  virtual Strings command_for(const Steps& steps) const = 0;
};

/// The command must outlive the suite.
std::unique_ptr<TestSuite> pytest_suite(const SuiteCommand& command, const Installation& installation);
std::unique_ptr<TestSuite> googletest_suite(const SuiteCommand& command);

}  // namespace attest
