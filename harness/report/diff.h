#pragma once

#include <functional>

#include "report/annotations.h"
#include "report/document.h"
#include "report/report.h"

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
  size_t shared = 0;   ///< The pairs of case and lane that both have.

  size_t count(Shift shift) const { return entries.contains(shift) ? entries.at(shift).size() : 0; }
};

/// Lanes are matched by name. Throws InputError if none is.
Diff diff_reports(const Report& base, const Report& now);

/// What gates is an error, what a change made worse a warning, and the rest is left out.
std::vector<Annotation> annotations_of(const Diff& diff, const std::function<bool(Shift)>& gates);
std::string to_json(const Diff& diff);
std::string render_diff(const Diff& diff, const char* status, Document::Style style, bool all);

}  // namespace attest
