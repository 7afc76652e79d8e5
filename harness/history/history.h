#pragma once

#include <span>
#include <unordered_map>

#include "history/sqlite.h"
#include "results/report.h"

namespace attest {

/// One run of a lane, or several close together that share no case, such as two suites.
struct Night {
  int64_t started = 0;
  std::vector<int64_t> runs;
  RunInfo run;
  Lane lane;
};

/// A lane name on an arch over time.
struct Series {
  std::string lane;
  std::string arch;
  std::vector<Night> nights;  ///< The oldest first; never empty.
};

/// A case in one night.
struct Observation {
  int64_t detail = 0;  ///< 0 if it was not planned.
  std::optional<float> share;
  Outcome outcome = Outcome::not_run;
  Verdict verdict = Verdict::missing;
  std::optional<Cause> cause;

  bool was_planned() const { return detail != 0; }
};

/// A case in each night of a series.
using Timeline = std::vector<Observation>;

/// Reads a history as it is when this is made. Writers wait for it to end.
class History {
 public:
  /// `database` must have been checked by prepare_history(). Each series keeps its latest `max_nights`.
  explicit History(const Database& database, size_t max_nights = SIZE_MAX);

  /// By lane, then arch.
  const std::vector<Series>& series() const { return series_; }
  /// Null if there is none.
  const Series* find(const Lane& lane) const;

  bool has_case(const std::string& id);
  /// Those of each series' last two nights, so that a missing shard hides none. Older ones may be --fuzz's, without
  /// end.
  Strings recent_cases(std::span<const Series> series);
  /// One for each id. The ids must differ.
  std::vector<Timeline> timelines(const Series& series, const Strings& ids);

  /// As it was reported, without its time, turn and digests. Of a pass, only the largest share is kept.
  Result result_of(const Observation& observation, const std::string& id, const Series& series);
  /// The latest night of each series.
  std::vector<Report> latest_reports();

  /// When each rule first decided a verdict.
  std::map<std::string, int64_t> rules_first_seen() const;

 private:
  void read_series(size_t max_nights);
  void add_run(Series& series, Night night) const;
  Observation observation_in(const Statement& row) const;

  const Database& database_;
  Transaction snapshot_;
  std::vector<Series> series_;
  std::unordered_map<int64_t, Observation> details_;
  std::unordered_map<int64_t, Result> results_;
  Statement find_case_;
};

}  // namespace attest
