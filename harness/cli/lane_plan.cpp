#include "cli/lane_plan.h"

#include "base/format.h"
#include "model/case_id.h"
#include "run/prober.h"

namespace attest {

std::vector<PlannedCase> plan_on_lanes(const Selection& selection, const LaneFlags& lanes, const RuleFlags& rules) {
  const Backends backends;
  const Expectations expectations = rules.load(backends.vocabulary());
  const std::vector<LaneSpec> specs = resolve_lanes(lanes.lanes, backends, expectations.variables());
  if (!has_cases_to_move(selection, backends.installation.suites()))
    return make_plan(selection, backends.installation.suites());
  const RunOptions options = lanes.run_options();
  const Runner runner(specs, options);
  for (const Lane& lane : runner.lanes()) {
    if (!lane.absent.empty()) throw std::runtime_error(formatted("{} is absent: {}", lane.name, lane.absent));
  }
  std::vector<PlannedCase> plan = Probers(runner.specs(), options.worker, expectations.rules).fit(selection);
  std::erase_if(plan, [&](const PlannedCase& planned) { return !selection.shard.holds(planned.id); });
  return plan;
}

std::vector<PlannedCase> plan_within(const Selection& selection, const std::string& supports) {
  Survey survey([](const Case&) { return Reception{Reaction::answered}; }, {parse_supports(supports, "--supports")});
  std::vector<PlannedCase> plan = make_fitted_plan(selection, Installation().suites(), {&survey});
  std::erase_if(plan, [&](const PlannedCase& planned) {
    return !selection.shard.holds(planned.id) || !survey.unmet_supports(parse_case_id(planned.id)).empty();
  });
  for (PlannedCase& planned : plan) planned.assignments.clear();
  return plan;
}

}  // namespace attest
