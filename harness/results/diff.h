#pragma once

#include <functional>

#include "results/report.h"

namespace attest {

/// How a case on a lane has changed between two reports.
enum class Shift { new_failure, lost, growing, unexpected_pass, excused, flaky, on_trunk, fixed };
constexpr auto enum_names(Shift) {
  return name_list("new", "lost", "growing", "unexpected_pass", "excused", "flaky", "on_trunk", "fixed");
}

struct DiffEntry {
  std::string case_id;
  std::string lane;
  std::optional<Outcome> before;  ///< Empty if that report lacks it.
  std::optional<Outcome> now;
  std::string note;
  std::optional<double> share_before;  ///< Of the bound, for `growing`.
  std::optional<double> share_now;
};

struct Diff {
  std::map<Shift, std::vector<DiffEntry>> entries;
  std::map<Shift, std::vector<Group>> groups;  ///< Of the kinds that fail now.
  Strings lane_changes;
  Strings incomplete;  ///< Why the newer run cannot be green; one sentence each.
  Strings unmet;       ///< The requirements that only the newer run misses. They count as `lost`.
  Strings losses;      ///< The ways in which less is asked of a lane. They count as `lost` too.
  size_t shared = 0;   ///< The pairs of case and lane that both have.

  size_t count(Shift shift) const { return entries.contains(shift) ? entries.at(shift).size() : 0; }
};

/// Lanes are matched by name. Throws InputError if none is.
Diff diff_reports(const Report& base, const Report& now);

}  // namespace attest
