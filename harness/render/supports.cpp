#include "render/supports.h"

#include "base/format.h"
#include "expr/clauses.h"
#include "expr/learner.h"
#include "model/case_id.h"

namespace attest {
namespace {

constexpr size_t min_errors = 3;

// A fault such as an illegal address must never be offered a way out.
bool reads_like_a_check(const Result& result) {
  if (result.outcome != Outcome::error || result.verdict != Verdict::new_failure || result.fault() != Fault::kernel)
    return false;
  const std::string line = lowercase(first_line(result.message));
  const auto says = [&](const char* words) { return contains(line, words); };
  return !says("device-side") &&
         std::ranges::any_of(std::array{"assert", "valueerror", "support", "must ", "expected ", "only ", "require"},
                             says);
}

std::string suggest_for(const Report& report, const Lane& lane) {
  const auto is_refusal = [&](const Result& r) {
    return r.lane == lane.name && !r.is_test() && r.convention.empty() && reads_like_a_check(r);
  };
  const size_t errors = std::ranges::count_if(report.results, is_refusal);
  if (errors < min_errors) return "";
  std::vector<Case> cases;
  Bits accepted;
  for (const Result& result : report.results) {
    if (result.lane != lane.name || result.is_test() || !(result.compared || is_refusal(result))) continue;
    cases.push_back(parse_case_id(result.case_id));
    accepted.push_back(result.compared);
  }
  const bool could_have_moved =
      !report.run.stage_seconds.contains("probes") && !contains(report.run.arguments, "--as-written");
  if (accepted.none() && could_have_moved && !report.run.spot_check)
    return printable(
        formatted("\nOn {}, {} read like checks of the arguments. Cases move to the types and sizes that a lane "
                  "takes only if their file says `move: true`.\n",
                  lane.name, counted(errors, "error")));
  if (accepted.none()) return "";
  std::vector<Subject> rows;
  rows.reserve(cases.size());
  for (const Case& c : cases) rows.push_back({&c});
  SubjectTable table(std::move(rows));
  std::string condition = Learner(table, {}).describe_domain(accepted);
  if (condition.empty()) return "";
  if (!lane.choice.supports.empty()) condition = conjunction(lane.choice.supports, condition);
  return printable(
      formatted("\nOn {}, {} read like checks of the arguments. If the kernel refuses those cases by design, add this, "
                "widened to any sizes that it takes and these cases lack:\n  --supports {}\n",
                lane.name, counted(errors, "error"), shell_quoted(condition)));
}

}  // namespace

std::string suggest_supports(const Report& report) {
  std::string text;
  for (const Lane& lane : report.lanes) text += suggest_for(report, lane);
  return text;
}

}  // namespace attest
