#include "model/symptom.h"
#include "render/screen.h"
#include "support/checks.h"
#include "support/simulated.h"

namespace attest {
namespace {

using enum Outcome;

TEST(Groups, HundredsOfFailuresOfOneFaultAreOneEntry) {
  const Report report = judged_simulation(suite_ids("pr"), [](const Case& c) {
    return c.causal == Causal::none || c.kv_len <= 64 ? pass : c.dtype == DType::f16 ? nonfinite : mismatch;
  });
  ASSERT_EQ(report.groups.size(), 1);
  EXPECT_GT(report.groups[0].cases.size(), 400);
  EXPECT_EQ(report.groups[0].condition, "kv_len > 64 and causal != none");
  EXPECT_LT(split(render_screen(summarize(report)), '\n').size(), 12);
}

TEST(Groups, UnrelatedFaultsWithOneSymptomAreApart) {
  const Report report = judged_simulation(suite_ids("pr"), [](const Case& c) {
    return c.q_heads == 0 ? crash : c.head_dim > 256 || c.dropout > 0 ? mismatch : pass;
  });
  Strings conditions;
  for (const Group& group : report.groups) conditions.push_back(group.condition);
  std::ranges::sort(conditions);
  EXPECT_EQ(conditions, (Strings{"dropout > 0", "head_dim > 256", "q_heads == 0"}));
}

TEST(Groups, MessagesThatDifferOnlyInNumbersAreAlike) {
  EXPECT_EQ(without_numbers("f16[2,30] at 0x7ffe1 is -1.5e-07, not TF32."), "f16[N,N] at N is N, not TF32.");
}

}  // namespace
}  // namespace attest
