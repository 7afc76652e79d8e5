#include "dashboard/collect.h"

#include <ctime>

#include "base/format.h"
#include "dashboard/case_views.h"
#include "dashboard/cells.h"
#include "dashboard/changes.h"
#include "dashboard/lane_scope.h"
#include "dashboard/lane_views.h"
#include "dashboard/losses.h"
#include "dashboard/portable_command.h"
#include "model/case_id.h"
#include "results/groups.h"

namespace attest {
namespace {

constexpr size_t max_unstable = 500;

void keep_highest(Listing<Unstable>& listing) {
  std::ranges::stable_sort(listing.items, std::greater(), &Unstable::rank);
  listing.items.resize(std::min(listing.items.size(), max_unstable));
}

class Collector {
 public:
  Collector(History& history, Site& site, Acceptances accepted)
      : history_(history),
        site_(site),
        accepted_(std::move(accepted)),
        is_a_case_(site.ids.size()),
        known_results_(site.chunks.size()) {}

  void add_lane(const Series& series, const Report& latest, LaneView view) {
    LaneNights nights{site_.lanes.size(), series, site_.ids, history_.timelines(series, site_.ids)};
    nights.trends.reserve(site_.ids.size());
    for (const Timeline& timeline : nights.timelines) nights.trends.push_back(trend_of(timeline));
    view.nights = view_nights(series, nights.timelines);
    if (view.status != LaneView::Status::stale)
      std::ranges::move(find_changes(history_, nights, latest), std::back_inserter(changes_));
    view.losses = standing_losses(history_, nights, accepted_);
    if (view.status == LaneView::Status::ok && !view.losses.empty()) view.status = LaneView::Status::reduced;
    site_.scopes.push_back(scopes_.view(latest));
    site_.lanes.push_back(std::move(view));
    site_.latest.emplace_back();
    for (Chunk& chunk : site_.chunks) chunk.strips.emplace_back().reserve(3 * chunk_rows * series.nights.size());
    std::map<std::string, std::vector<size_t>> rows_by_rule;
    for (size_t row = 0; row < site_.ids.size(); ++row) {
      const Timeline& timeline = nights.timelines[row];
      site_.chunks[row / chunk_rows].strips.back() += strip_of(timeline);
      append_cell(site_.latest.back().strip, timeline.back());
      const auto planned = std::find_if(timeline.rbegin(), timeline.rend(), std::mem_fn(&Observation::was_planned));
      if (planned == timeline.rend()) continue;
      const Result result = history_.result_of(*planned, site_.ids[row], series);
      is_a_case_[row] = !result.is_test();
      if (!result.rule.empty() && timeline.back().verdict == Verdict::known) rows_by_rule[result.rule].push_back(row);
      add_note(nights, row, timeline.rend() - planned - 1);
    }
    for (auto& [rule, rows] : rows_by_rule) site_.latest.back().rules.push_back({rule, std::move(rows)});
    for (auto* listing : {&site_.flaky, &site_.order_dependent, &site_.drifting}) keep_highest(*listing);
  }

  void finish() {
    site_.changes = join_changes(std::move(changes_));
    SiteCases cases(site_.ids.size());
    for (size_t row = 0; row < cases.size(); ++row) {
      if (is_a_case_[row]) cases[row] = parse_case_id(site_.ids[row]);
    }
    site_.parameters = view_parameters(cases);
    site_.triggers = view_triggers(cases);
  }

 private:
  // A case that has only ever passed needs none.
  void add_note(const LaneNights& nights, size_t row, size_t last_planned) {
    const Timeline& timeline = nights.timelines[row];
    const Trend& trend = nights.trends[row];
    const Observation& last = timeline[last_planned];
    const bool is_plain = last.outcome == Outcome::pass && last.verdict == Verdict::ok;
    if (is_plain && !trend.last_failure && !trend.drift) return;
    // An unexpected pass must show its rule, and a known failure does that too.
    const bool was_known =
        last.outcome == Outcome::pass && trend.last_failure && timeline[*trend.last_failure].verdict == Verdict::known;
    CaseNote note{row, nights.lane, trend.runs > 1 ? describe_trend(trend, nights.series) : Strings(),
                  is_plain || was_known ? trend.last_failure : last_planned};
    if (note.night) add_result(nights, note);
    const auto list = [&](Listing<Unstable>& listing, std::string text, double rank) {
      listing.items.push_back({nights.lane, site_.ids[row], std::move(text), strip_of(timeline), rank});
      ++listing.total;
    };
    const std::string record =
        formatted("failed in {} of {}, {}", trend.failures, counted(trend.runs, "run"), counted(trend.flips, "flip"));
    const std::string explained = note.cause.empty() ? record : formatted("{}. Triage: {}", record, note.cause);
    if (trend.last_failure && timeline[*trend.last_failure].cause == Cause::order_dependent &&
        (trend.failing_since || !trend.settled))
      list(site_.order_dependent, explained, static_cast<double>(*trend.last_failure));
    else if (trend.flaky)
      list(site_.flaky, explained, static_cast<double>(trend.flips));
    if (trend.is_drifting())
      list(site_.drifting,
           formatted("from {:.0f}% to {:.0f}% of the bound", 100 * trend.drift->from, 100 * trend.drift->to),
           trend.drift->to);
    site_.chunks[row / chunk_rows].notes.push_back(std::move(note));
  }

  void add_result(const LaneNights& nights, CaseNote& note) {
    const Night& night = nights.series.nights[*note.night];
    const Observation& seen = nights.timelines[note.row][*note.night];
    Result result = history_.result_of(seen, site_.ids[note.row], nights.series);
    note.cause = describe_cause(result);
    if (is_failure(result.outcome)) {
      Result rerun = result;
      if (!rerun.cause && nights.trends[note.row].flaky) rerun.cause = Cause::flaky;
      note.command = portable_command(night.run, night.lane, rerun);
      note.step = view_step(result);
    }
    std::vector<Result>& results = site_.chunks[note.row / chunk_rows].results;
    const auto [known, is_new] = known_results_[note.row / chunk_rows].try_emplace(seen.detail, results.size());
    note.result = known->second;
    result.case_id = result.lane = "";
    if (is_new) results.push_back(std::move(result));
  }

  History& history_;
  Site& site_;
  Acceptances accepted_;
  ScopeViewer scopes_;
  std::vector<bool> is_a_case_;
  std::vector<std::unordered_map<int64_t, size_t>> known_results_;  ///< By chunk, then by detail.
  std::vector<Change> changes_;
};

}  // namespace

Site collect_site(History& history, const std::vector<Report>& latest, const SiteOptions& options) {
  Site site{.title = options.title, .stale_hours = options.stale_hours, .ids = history.recent_cases(history.series())};
  site.chunks.resize((site.ids.size() + chunk_rows - 1) / chunk_rows);
  Collector collector(history, site, options.accepted_losses);
  const std::vector<Series>& all = history.series();
  int64_t newest = options.is_live ? std::time(nullptr) : 0;
  for (const Series& series : all) newest = std::max(newest, series.nights.back().started);
  for (size_t i = 0; i < all.size(); ++i) {
    if (auto view = view_lane(all[i], latest[i], all, static_cast<double>(newest) - 3600 * options.stale_hours))
      collector.add_lane(all[i], latest[i], std::move(*view));
  }
  collector.finish();
  add_missing_lanes(options.expected_lanes, site.lanes);
  return site;
}

}  // namespace attest
