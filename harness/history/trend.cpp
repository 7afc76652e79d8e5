#include "history/trend.h"

#include "base/date.h"
#include "base/format.h"

namespace attest {
namespace {

constexpr size_t min_settled_streak = 10;
constexpr size_t settling_factor = 3;
constexpr size_t max_blip = 2;
constexpr size_t drift_window = 3;
constexpr double drift_step = 0.1;
constexpr double drift_factor = 1.5;
constexpr double near_the_bound = 0.8;

struct Streak {
  bool fails = false;
  size_t length = 0;
};

double median(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

std::optional<Drift> drift_of(std::span<const double> shares) {
  if (shares.size() < 2 * drift_window) return std::nullopt;
  const Drift drift{median(shares.first(drift_window)), median(shares.last(drift_window))};
  const bool matters = drift.to >= drift_factor * drift.from || drift.to >= near_the_bound;
  return matters && drift.to >= drift.from + drift_step ? std::optional(drift) : std::nullopt;
}

// The passes before the first failure say nothing of how long its gaps are.
void judge_streaks(std::span<const Streak> streaks, bool flaked_in_a_run, Trend& trend) {
  const Streak latest = streaks.back();
  size_t longest_alike = 0, spells = latest.fails;
  bool has_blip = false;
  for (const Streak& earlier : streaks.first(streaks.size() - 1)) {
    if (&earlier == streaks.data() && !earlier.fails) continue;
    if (earlier.fails == latest.fails) longest_alike = std::max(longest_alike, earlier.length);
    spells += earlier.fails;
    has_blip = has_blip || earlier.length <= max_blip;
  }
  trend.flips = streaks.size() - 1;
  trend.streak = latest.length;
  trend.settled = latest.length >= std::max(min_settled_streak, settling_factor * longest_alike);
  trend.flaky = flaked_in_a_run ? latest.fails || !trend.settled : spells >= 2 && has_blip && !trend.settled;
}

}  // namespace

Trend trend_of(std::span<const Observation> timeline) {
  Trend trend;
  std::vector<Streak> streaks;
  std::vector<double> shares;
  shares.reserve(timeline.size());
  for (size_t night = 0; night < timeline.size(); ++night) {
    const Observation& seen = timeline[night];
    if (!is_judged(seen.outcome)) continue;
    const bool fails = is_failure(seen.outcome);
    if (streaks.empty() || streaks.back().fails != fails) {
      streaks.push_back({fails});
      trend.failing_since = fails ? std::optional(night) : std::nullopt;
    }
    ++streaks.back().length;
    ++trend.runs;
    trend.failures += fails;
    (fails ? trend.last_failure : trend.last_pass) = night;
    if (!trend.first_failure) trend.first_failure = trend.last_failure;
    if (!fails && seen.share) shares.push_back(*seen.share);
  }
  if (streaks.empty()) return trend;
  judge_streaks(streaks, trend.last_failure && timeline[*trend.last_failure].cause == Cause::flaky, trend);
  if (!trend.failing_since || !trend.settled) trend.drift = drift_of(shares);
  return trend;
}

std::string describe_night(const Night& night) {
  return date_of(night.started) + (night.run.id.empty() ? "" : formatted(" (run {})", night.run.id));
}

Strings describe_trend(const Trend& trend, const Series& series) {
  if (trend.runs == 0) return {"No run compared it."};
  const auto on = [&](const std::optional<size_t>& night) { return describe_night(series.nights[*night]); };
  Strings lines = {trend.failures == 0
                       ? formatted("It passed in {} of {}.", trend.runs, counted(trend.runs, "run"))
                       : formatted("It failed in {} of {}, with {}{}.", trend.failures, counted(trend.runs, "run"),
                                   counted(trend.flips, "flip"), trend.flaky ? ": it is flaky" : "")};
  if (trend.first_failure) lines.push_back(formatted("It first failed on {}.", on(trend.first_failure)));
  if (trend.failing_since != trend.first_failure && trend.failing_since)
    lines.push_back(formatted("It has been failing since {}.", on(trend.failing_since)));
  if (trend.failing_since && trend.last_pass) lines.push_back(formatted("It last passed on {}.", on(trend.last_pass)));
  if (!trend.failing_since && trend.last_failure)
    lines.push_back(formatted("It last failed on {}, and has passed {} since.", on(trend.last_failure),
                              counted(trend.streak, "run")));
  if (trend.drift)
    lines.push_back(formatted("While it passed, its error drifted from {:.0f}% to {:.0f}% of the bound.",
                              100 * trend.drift->from, 100 * trend.drift->to));
  return lines;
}

}  // namespace attest
