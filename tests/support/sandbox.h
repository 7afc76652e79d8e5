#pragma once

#include "results/report.h"
#include "support/checks.h"

namespace attest {

/// Whether this is `tools/dev test --full`.
inline bool runs_heavy_tests() { return std::getenv("ATTEST_HEAVY_TESTS") != nullptr; }
/// The setting that makes a command use the GPU oracle in Python, simulated on the CPU.
inline std::string python_oracle_setting() {
  const std::string oracle = build_path("share/attest/python/attest_oracle");
  return "ATTEST_GPU_ORACLE=" + shell_quoted(shell_command("python3", {oracle, "cpu"}));
}

/// Whether tools/dev has installed the environment of that folder under kernels/.
inline bool is_installed(const std::string& backend) { return exists(build_path("deps") / backend); }

struct Ran {
  int status = 0;
  std::string output;  ///< stdout and stderr.
};

/// A test that runs commands in an empty folder of its own, with `attest` on PATH and the checkout in $SOURCE.
/// The folder also holds the kernels of tests/kernels. Skipped without a Python with torch.
class Sandbox : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  Ran shell(const std::string& command) const;
  /// Expects that exit status, and returns the output.
  std::string expect_status(int status, const std::string& command) const;
  void write(const std::string& name, const std::string& content) const;
  /// c.yaml, with that many tiny cases that differ in their seeds, from 1.
  void write_seeded_cases(int count) const;
  std::string read(const std::string& name) const;
  Report report(const std::string& out = "attest-out") const;
  std::vector<Outcome> outcomes(const std::string& out = "attest-out") const;

  Path folder;
};

}  // namespace attest
