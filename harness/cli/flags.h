#pragma once

#include "cli/command.h"
#include "report/report.h"
#include "run/runner.h"

// The groups of flags that several commands share.
namespace attest {

struct SelectionFlags {
  Strings sources;
  std::string filter;
  std::string shard = "1/1";

  std::vector<Option> options();
  /// With no source, the suite `fallback`.
  Selection selection(const std::string& fallback) const;
  std::vector<PlannedCase> plan(const std::string& fallback = "smoke") const;
};

struct RuleFlags {
  std::string expectations;

  std::vector<Option> options();
  /// Empty for `none`.
  Path path() const;
  Rules load(const Vocabulary& vocabulary) const;
};

struct LaneFlags {
  LaneOptions lanes;
  double timeout = WorkerOptions().timeout;
  int jobs = default_jobs();

  static int default_jobs();
  /// --python and --device.
  std::vector<Option> machine_options();
  /// Those, --backend and --timeout.
  std::vector<Option> options();
  Option jobs_option();
  RunOptions run_options() const;
};

/// Makes the folder, and fails now rather than after the run if it cannot be written.
void prepare_output_folder(const Path& folder);

}  // namespace attest
