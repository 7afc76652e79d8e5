#include "audit/rule_history.h"

#include "base/format.h"

namespace attest {
namespace {

// Many cases that each failed once, on different nights, are one flaky fault.
void pool(Timeline& pooled, const Timeline& timeline) {
  pooled.resize(timeline.size());
  for (size_t night = 0; night < timeline.size(); ++night) {
    if (is_judged(timeline[night].outcome) && !is_failure(pooled[night].outcome)) pooled[night] = timeline[night];
  }
}

}  // namespace

RuleHistory::RuleHistory(History& history, ResultTable& table, const Rules& rules, int64_t reported)
    : table_(table), reported_(reported), rows_(table.size()) {
  Bits ruled(table.size());
  for (const Rule& rule : rules) ruled |= table.matching(rule);
  std::map<const Series*, std::map<std::string, std::vector<size_t>>> wanted;
  for (const size_t row : members(ruled & (table.failures() | table.with(Outcome::pass)))) {
    if (const Series* series = history.find(table.lane(row))) wanted[series][table.result(row).case_id].push_back(row);
  }
  for (const auto& [series, cases] : wanted) {
    series_.push_back(*series);
    Strings ids;
    for (const auto& [id, rows] : cases) ids.push_back(id);
    const std::vector<Timeline> timelines = history.timelines(*series, ids);
    for (size_t i = 0; i < ids.size(); ++i) {
      Row past{&series_.back()};
      for (const Observation& seen : timelines[i])
        past.nights.emplace_back(static_cast<uint8_t>(seen.outcome), seen.cause == Cause::flaky);
      for (const size_t row : cases.at(ids[i])) rows_[row] = past;
    }
  }
}

// A failure of another kind says nothing about the rule.
Timeline RuleHistory::timeline_under(const Rule& rule, size_t row) const {
  Timeline timeline;
  for (const auto& [code, flaked] : rows_[row].nights) {
    const auto outcome = static_cast<Outcome>(code);
    const bool counts = !is_failure(outcome) || rule.skips() || rule.expects(outcome);
    timeline.push_back(
        {.outcome = counts ? outcome : Outcome::not_run, .cause = flaked ? std::optional(Cause::flaky) : std::nullopt});
  }
  return timeline;
}

RuleRecord RuleHistory::record_of(const Rule& rule, const Bits& matched) const {
  RuleRecord record(table_.size());
  struct Pool {
    Timeline timeline;
    std::vector<size_t> once_failed;
  };
  const auto by_name = [](const Series* a, const Series* b) {
    return std::tie(a->lane, a->arch) < std::tie(b->lane, b->arch);
  };
  std::map<const Series*, Pool, decltype(by_name)> passes;
  for (const size_t row : members(matched)) {
    const Series* series = rows_[row].series;
    if (series == nullptr) continue;
    const Timeline timeline = timeline_under(rule, row);
    const Trend trend = trend_of(timeline);
    record.flaky[row] = trend.flaky;
    if (trend.flaky && record.flakiness.empty()) {
      record.flakiness =
          formatted("On {}, {} failed in {} of {}, last on {}.", series->lane, table_.result(row).case_id,
                    trend.failures, counted(trend.runs, "run"), describe_night(series->nights[*trend.last_failure]));
    }
    if (table_.result(row).outcome != Outcome::pass) continue;
    record.later[row] = trend.failing_since && series->nights[*trend.last_failure].started > reported_;
    pool(passes[series].timeline, timeline);
    if (trend.failures > 0) passes[series].once_failed.push_back(row);
  }
  int64_t latest = 0;
  size_t runs = 0;
  for (const auto& [series, of_lane] : passes) {
    const Trend trend = trend_of(of_lane.timeline);
    runs = std::max(runs, trend.runs);
    if (!trend.last_failure) continue;
    const Night& night = series->nights[*trend.last_failure];
    for (const size_t row : of_lane.once_failed) {
      record.flaky[row] |= trend.flaky;
      record.recent[row] = trend.failing_since || !trend.settled;
    }
    if (trend.flaky && record.flakiness.empty()) {
      record.flakiness = formatted("On {}, some of its cases failed in {} of {}, last on {}.", series->lane,
                                   trend.failures, counted(trend.runs, "run"), describe_night(night));
    }
    if (std::exchange(record.has_failed, true) && night.started < latest) continue;
    latest = night.started;
    record.last_failure =
        formatted("In the history they last failed on {}, on {}, which has passed {} since.", describe_night(night),
                  series->lane, counted(trend.failing_since ? 0 : trend.streak, "run"));
  }
  if (!record.has_failed && runs > 0)
    record.last_failure = formatted("Nor did they fail in the history's {}.", counted(runs, "run"));
  return record;
}

}  // namespace attest
