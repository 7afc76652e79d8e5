#pragma once

#include <deque>

#include "history/trend.h"
#include "results/result_table.h"

namespace attest {

/// What a history adds to the results that one rule matches.
struct RuleRecord {
  explicit RuleRecord(size_t rows) : flaky(rows), recent(rows), later(rows) {}

  Bits flaky;   ///< The rows whose cases fail as it expects on some nights only.
  Bits recent;  ///< The passes whose cases did so too recently to count as fixed.
  Bits later;   ///< The passes whose cases did so after the reports were made.
  bool has_failed = false;
  std::string flakiness;     ///< A sentence on the flaky ones.
  std::string last_failure;  ///< A sentence on when the passes last failed, if the history has them.
};

/// The earlier nights of a table's rows.
class RuleHistory {
 public:
  /// It reads those that some rule matches. The table must outlive it; its newest run started at `reported`.
  RuleHistory(History& history, ResultTable& table, const Rules& rules, int64_t reported);

  RuleRecord record_of(const Rule& rule, const Bits& matched) const;

 private:
  struct Row {
    const Series* series = nullptr;
    std::vector<std::pair<uint8_t, bool>> nights;  ///< Each outcome, and whether its run showed it to be flaky.
  };

  Timeline timeline_under(const Rule& rule, size_t row) const;

  const ResultTable& table_;
  int64_t reported_;
  std::deque<Series> series_;
  std::vector<Row> rows_;
};

}  // namespace attest
