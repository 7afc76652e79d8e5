#include "triage/lane_experiments.h"

#include "expect/verdict.h"
#include "model/case_id.h"

namespace attest {

std::vector<Case> cases_inside(const std::vector<PlannedCase>& plan) {
  std::vector<Case> cases;
  for (const PlannedCase& planned : plan) {
    const std::optional<Assignment> assignment = planned.assignment_of(0);
    if (assignment && assignment->is_called && assignment->outside.empty()) cases.push_back(parse_case_id(planned.id));
  }
  return cases;
}

std::optional<Reach> find_reach_on_lane(const std::vector<Result>& failures, const LaneSpec& spec,
                                        const WorkerOptions& options, const Rules& rules, const CaseSupply& supply) {
  MemoryBudget memory;
  Session session(spec, options, memory);
  const Probe probe = [&](const Case& c) {
    if (skipping_rule(rules, {&c, &session.lane()}) != nullptr) return joined_result(Judgement{Outcome::skipped});
    const Result result = session.run(c);
    const Matches matches = matching_rules(rules, {&c, &session.lane(), nullptr, &result});
    const bool is_known = ruling_on(result, matches).verdict == Verdict::known;
    return is_known ? joined_result(Judgement{Outcome::skipped}) : result;
  };
  std::vector<Case> failing;
  failing.reserve(failures.size());
  for (const Result& failure : failures) failing.push_back(parse_case_id(failure.case_id));
  Laboratory laboratory(probe, failures);
  return find_reach(std::move(failing), laboratory, supply);
}

}  // namespace attest
