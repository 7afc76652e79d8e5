#pragma once

#include "base/file.h"
#include "model/lane.h"
#include "model/result.h"

namespace attest {

constexpr int report_version = 1;

/// What a shard gave toward one `require` on one lane.
struct Quota {
  std::string lane;
  std::string id;
  std::string where;  ///< "file:line"
  std::string when;
  size_t at_least = 1;
  size_t compared = 0;
  std::map<std::string, size_t> others;  ///< By outcome.
};

/// Why merged shards do not make one whole run.
struct ShardProblem {
  enum class Kind { missing, repeated, foreign, unfinished, other_rules };

  Kind kind{};
  int index = 1;
  int count = 1;
  Strings lanes;
  std::string message;
};
constexpr auto enum_names(ShardProblem::Kind) {
  return name_list("missing", "repeated", "foreign", "unfinished", "other_rules");
}

struct RunInfo {
  std::string attest_version;
  std::string program = "attest";  ///< How to call attest from where the run started.
  Strings arguments;
  Strings sources;      ///< The suites, files and folders that its cases are from.
  std::string started;  ///< UTC, ISO 8601.
  double seconds = 0;
  int shard_index = 1;
  int shard_count = 1;
  std::string interrupted;     ///< If not empty, why the run ended early.
  bool spot_check = false;     ///< Its cases were named by id, so no coverage is required of it.
  Strings unmet_requirements;  ///< Each `require` that is missed, and each lane that refuses too much.
  Strings lost_since_baseline;
  int rounds = 1;  ///< How often the plan ran.
  std::optional<int64_t> shuffle;
  std::optional<double> timeout;
  std::optional<double> compile_timeout;  ///< If it is not the default.
  std::string id;                         ///< From --run-id.
  std::string plan;                       ///< The digest of the cases of all shards.
  std::string rules;                      ///< The digest of the files that it was judged by.
  bool merged = false;
  std::vector<Quota> quotas;
  std::vector<ShardProblem> shard_problems;
  std::map<std::string, double> stage_seconds;  ///< Summed over the jobs.
  std::string gpu_oracle;                       ///< What it did, or why it did nothing.
  std::optional<int> parity_status;             ///< The exit status of `parity`, if that made the run.
  std::string checkout;                         ///< The top of its git checkout, if an argument has that path.
  std::string folder;                           ///< Where in its git checkout it started.
};

/// A lane's failures that seem to have one cause.
struct Group {
  std::string lane;
  Fault fault = Fault::kernel;
  std::string title;
  std::string condition;  ///< It holds on all of them.
  size_t passes = 0;      ///< The lane's passes on which it holds too.
  Strings notes;
  std::string command;
  Strings cases;  ///< The first is the example.
};

/// Results are in plan order, and the lanes of a case in the order of `lanes`.
struct Report {
  RunInfo run;
  std::vector<Lane> lanes;
  std::vector<Result> results;
  std::vector<Group> groups;
  Path location;  ///< Where it is stored, if anywhere.

  /// Throws std::out_of_range.
  const Lane& lane(const std::string& name) const;
  /// Null if there is none.
  const Result* find(const std::string& case_id, const std::string& lane) const;
};

}  // namespace attest
