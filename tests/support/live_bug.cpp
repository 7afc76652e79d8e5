#include "support/live_bug.h"

#include "expr/condition.h"
#include "model/case_id.h"
#include "support/checks.h"

namespace attest {

void expect_found(const Report& report, const LiveBug& bug) {
  const auto any = [&](const std::string& text, Outcome outcome) {
    const Condition condition(text, start_of_text("test", text), {});
    return std::ranges::any_of(report.results, [&](const Result& result) {
      if (result.lane != bug.lane || result.outcome != outcome) return false;
      const Case c = parse_case_id(result.case_id);
      return condition.holds({&c});
    });
  };
  EXPECT_TRUE(any(bug.trigger, bug.symptom)) << bug.trigger;
  EXPECT_TRUE(any(bug.neighbour, Outcome::pass)) << bug.neighbour;
}

}  // namespace attest
