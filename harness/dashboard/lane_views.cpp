#include "dashboard/lane_views.h"

#include "base/date.h"
#include "dashboard/cells.h"
#include "dashboard/portable_command.h"
#include "render/terminal.h"

namespace attest {
namespace {

using enum LaneView::Status;

bool is_present(const Night& night) { return night.lane.absent.empty(); }

}  // namespace

std::optional<LaneView> view_lane(const Series& series, const Report& latest, const std::vector<Series>& all,
                                  double stale_before) {
  const Night& night = series.nights.back();
  const bool lags = static_cast<double>(night.started) < stale_before;
  if (lags && series.arch.empty() && !is_present(night) && std::ranges::count(all, series.lane, &Series::lane) > 1)
    return std::nullopt;
  const int status = exit_status(latest);
  LaneView view{.name = series.lane,
                .arch = series.arch,
                .description = is_present(night) ? describe_lane(night.lane) : "",
                .device = night.lane.facts.device,
                .simulated = night.lane.simulated,
                .status = !is_present(night)       ? missing
                          : lags                   ? stale
                          : status == exit_failure ? failing
                          : status == exit_ok      ? ok
                                                   : incomplete,
                .problems = infrastructure_problems(latest),
                .command = portable_command_around(night.run, night.lane, {"repro"})};
  if (!night.lane.choice.backend.empty())
    view.smoke_command = joined(portable_command_around(night.run, night.lane, {"run", "smoke"}), "");
  // The cases that did not run give the same reason.
  if (!night.run.interrupted.empty() && view.problems.size() > 1 &&
      view.problems.back().ends_with(night.run.interrupted))
    view.problems.erase(view.problems.begin());
  for (const Strings& more : {coverage_gaps(latest), night.lane.idle_gpus})
    view.problems.insert(view.problems.end(), more.begin(), more.end());
  const auto before = std::find_if(series.nights.rbegin() + 1, series.nights.rend(), is_present);
  if (is_present(night) && before != series.nights.rend())
    view.differences = lane_differences(before->lane, night.lane);
  return view;
}

std::vector<NightView> view_nights(const Series& series, const std::vector<Timeline>& timelines) {
  std::vector<NightView> views;
  views.reserve(series.nights.size());
  for (const Night& night : series.nights)
    views.push_back({timestamp_of(night.started), night.run.id, night.run.seconds});
  std::vector<std::array<size_t, 128>> counts(views.size());
  for (const Timeline& timeline : timelines) {
    for (size_t night = 0; night < views.size(); ++night) {
      const Observation& seen = timeline[night];
      counts[night][cell_code(seen)] += seen.was_planned();
      if (seen.outcome == Outcome::pass && seen.share)
        views[night].top_share = std::max<double>(views[night].top_share.value_or(0), *seen.share);
    }
  }
  for (size_t night = 0; night < views.size(); ++night) {
    for (size_t code = 0; code < counts[night].size(); ++code) {
      if (counts[night][code] > 0) views[night].counts[std::string(1, static_cast<char>(code))] = counts[night][code];
    }
  }
  return views;
}

void add_missing_lanes(const Strings& expected, std::vector<LaneView>& lanes) {
  for (const std::string& text : expected) {
    if (std::ranges::any_of(lanes, [&](const LaneView& lane) { return is_named(text, lane.name, lane.arch); }))
      continue;
    const size_t slash = text.find('/', text.rfind(':') + 1);
    lanes.push_back({.name = text.substr(0, slash),
                     .arch = slash == std::string::npos ? "" : text.substr(slash + 1),
                     .problems = {"It is expected, and has never reported."}});
  }
}

}  // namespace attest
