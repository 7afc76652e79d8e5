#pragma once

#include "dashboard/model.h"
#include "history/trend.h"

namespace attest {

/// One series, with a timeline and a trend for each of the site's cases.
struct LaneNights {
  size_t lane = 0;
  const Series& series;
  const Strings& ids;
  std::vector<Timeline> timelines;
  std::vector<Trend> trends;
};

/// How the latest night differs from each case's result before it. Each change has one part.
std::vector<Change> find_changes(History& history, const LaneNights& nights, Report latest);

/// Joins the changes of several lanes that seem to have one cause. The kinds are those of Shift, and "first_run".
std::map<std::string, std::vector<Change>> join_changes(std::vector<Change> changes);

}  // namespace attest
