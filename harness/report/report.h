#pragma once

#include "model/lane.h"
#include "model/result.h"
#include "text/file.h"

namespace attest {

constexpr int report_version = 1;

struct RunInfo {
  std::string attest_version;
  std::string program = "attest";  ///< How to call attest from where the run started.
  Strings arguments;
  std::string started;  ///< UTC, ISO 8601.
  double seconds = 0;
  int shard_index = 1;
  int shard_count = 1;
  std::string interrupted;  ///< If not empty, why the run ended early.
  bool spot_check = false;  ///< Its cases were named by id, so no coverage is required of it.
  Strings unmet_requirements;
  Strings lost_since_baseline;
};

/// Results are in plan order, and the lanes of a case in the order of `lanes`.
struct Report {
  RunInfo run;
  std::vector<Lane> lanes;
  std::vector<Result> results;

  /// Throws std::out_of_range.
  const Lane& lane(const std::string& name) const;
};

/// The shell command that runs one result again.
std::string repro_command(const Report& report, const Result& result);

/// Writes report.json and junit.xml.
void write_reports(const Report& report, const Path& folder);

}  // namespace attest
