#include "support/simulated.h"

#include "base/date.h"
#include "expect/verdict.h"
#include "model/case_id.h"
#include "plan/plan.h"
#include "results/verdicts.h"
#include "support/checks.h"

namespace attest {

Strings suite_ids(const std::string& suite) {
  Strings ids;
  for (const PlannedCase& planned : make_plan({{suite}}, source_path("cases"))) ids.push_back(planned.id);
  return ids;
}

Lane simulated_lane(const std::string& platform, const std::string& arch, bool flash, const std::string& torch) {
  return {.name = arch,
          .backend = "torch-" + platform + "-auto",
          .facts = {platform, arch, "", {{"flash", flash}}, {{"torch", torch}}},
          .simulated = true};
}

std::string simulated_night(int night) {
  return timestamp_of(*parse_timestamp("2026-01-01T02:00Z") + int64_t{86400} * night);
}

Report simulate(const Strings& ids, const std::vector<Lane>& lanes, const Behaviour& behaviour) {
  Report report{.lanes = lanes};
  for (const std::string& id : ids) {
    const Case c = parse_case_id(id);
    for (const Lane& lane : lanes) {
      Result& result =
          report.results.emplace_back(joined_result(Identity{id, lane.name}, Judgement{behaviour(c, lane)}));
      result.compared = traits_of(result.outcome).is_of_one_answer;
      if (result.outcome == Outcome::mismatch) result.checks = {{"out", 3}};
      result.join(ruling_on(result, {}));
    }
  }
  return report;
}

Report judged_simulation(const Strings& ids, const std::function<Outcome(const Case&)>& kernel) {
  Report report =
      simulate(ids, {simulated_lane("cuda", "sm90", true)}, [&](const Case& c, const Lane&) { return kernel(c); });
  for (Result& result : report.results) result.checks = {{"out", is_failure(result.outcome) ? 9 : 0.2}};
  judge_report(report, {});
  return report;
}

}  // namespace attest
