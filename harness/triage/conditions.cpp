#include "triage/conditions.h"

#include "lanes/installation.h"
#include "plan/fuzz.h"
#include "run/prober.h"
#include "run/runner.h"
#include "triage/restated.h"

namespace attest {
namespace {

constexpr int most_causes = 8;
constexpr int most_fruitless_tries = 2;
constexpr double seconds_of_a_cause = 45;

}  // namespace

void find_conditions(const std::vector<Result*>& failures, const LaneSpec& spec, const WorkerOptions& options,
                     const Rules& rules) {
  const std::vector<LaneSpec> started = Runner({spec}, {.worker = options}).specs();
  const Probers probers(started, options, rules);
  Fuzzer fuzzer({{"pr"}}, Installation().suites(), /*seed=*/1);
  const CaseSupply supply{[&](size_t count) { return cases_inside(fuzzer.draw(count, probers.surveys())); }};
  int causes = 0, fruitless = 0;
  for (Result* failure : failures) {
    if (!failure->when.empty()) continue;
    if (causes == most_causes || fruitless == most_fruitless_tries) return;
    WorkerOptions limited = options;
    limited.deadline = options.deadline.within(seconds_of_a_cause);
    const std::optional<Reach> reach = find_reach_on_lane({*failure}, started[0], limited, rules, supply);
    options.deadline.check();
    if (!reach || !reach->is_borne_out() || reach->when.text().empty()) {
      ++fruitless;
      continue;
    }
    ++causes;
    for (Result* other : failures) {
      if (other->when.empty() && follows_from(*other, *failure, reach->when)) other->when = reach->when.text();
    }
  }
}

}  // namespace attest
