#include <regex>

#include "support/live_bug.h"
#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;
using Suites = Sandbox;

const char* heavy_python() { return std::getenv("ATTEST_TORCH_2_3_PYTHON"); }

TEST_F(Suites, PrIsGreenUnderTheShippedRulesAndRarelyInconclusive) {
  expect_status(0, "attest run pr");
  const auto all = outcomes();
  EXPECT_GE(all.size() / 2, 2000);
  EXPECT_LT(std::ranges::count(all, inconclusive), all.size() / 100);
  expect_found(report(),
               {"torch-cpu-flash", "causal == top_left and scale < 0", "causal == none and scale < 0", nonfinite});
  expect_found(report(),
               {"torch-cpu-flash", "causal == top_left and scale == 0", "causal == none and scale == 0", nonfinite});
  expect_found(report(), {"torch-cpu-flash", "invalid == v_longer", "invalid == k_head_dim", accepted_invalid});
  expect_status(0, "python3 $SOURCE/tests/check_reports.py attest-out");
}

TEST_F(Suites, NightlyFindsTheBugsThatPrLeavesOut) {
  expect_status(0,
                "attest run nightly --filter 'name in [\"rows_masked_by_a_finite_value\", \"very_long_sums\", "
                "\"all_invalid_calls\"] and dtype == bf16'");
  const Report found = report();
  expect_found(found, {"torch-cpu-flash", "backward and mask_fill == '-1e9'",
                       "backward and mask_fill == '-inf' and mask != none", mismatch});
  // The lane declares stored_accumulators, which must not excuse this.
  expect_found(found, {"torch-cpu-flash", "q_len == 131072 and kv_len == 1 and grad_out == ones",
                       "q_len == 1024 and grad_out == ones", mismatch});
  expect_found(found, {"torch-cpu-math", "invalid == zero_k_heads", "invalid == uneven_groups", crash});
  EXPECT_GE(std::stoi(shell("attest list nightly | wc -l").output), 30'000);
}

TEST_F(Suites, AllOfNightlyIsGreenUnderTheShippedRules) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "takes minutes; run by `tools/dev test --full`";
  expect_status(0, "attest run nightly");
}

TEST_F(Suites, PrFindsTheMaskedFirstBlockOfTorch23) {
  if (heavy_python() == nullptr) GTEST_SKIP() << "needs torch 2.3.1; run by `tools/dev test --full`";
  expect_status(
      1,
      "attest run pr --filter 'name == \"masked_blocks\" and dtype == f32' --python \"$ATTEST_TORCH_2_3_PYTHON\" "
      "--backend old=python:torch.nn.functional:scaled_dot_product_attention");
  expect_found(report(), {"old", "mask_pattern == leading and kv_len > 1000",
                          "mask_pattern == leading and kv_len < 512 and mask_fill == '-inf'", nonfinite});
}

TEST_F(Suites, PrKillsEveryMutantAndPassesEverySoundDesign) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "it takes minutes, so only in tools/dev test --full";
  EXPECT_TRUE(mentions(expect_status(0, "attest selftest --quick"), {"Killed 139 of 139 mutants", "24 of 24 sound"}));
}

TEST_F(Suites, SelftestNamesWhatAWeakSuiteMisses) {
  EXPECT_TRUE(mentions(expect_status(1, "attest selftest sdpa:causal=top_left"),
                       {"| causal_leak                 |     1 |      1 |", "key tile is skipped): no case reaches it",
                        "taken off the scores): it passes 1 case"}));
}

TEST_F(Suites, SelftestCreditsNoRuleWithItsFalseAlarms) {
  // With no softcap, this mutant is its sound design, on which NMSE raises alarms.
  const std::string output =
      expect_status(1, "attest selftest pr --filter 'q_quant and softcap == 0 and kv_len < 400'");
  EXPECT_TRUE(std::regex_search(output, std::regex(R"(quantised_folded +\| +\d+ \|( +\d+ \|){4} +[1-9])")));
  EXPECT_TRUE(std::regex_search(output, std::regex(R"(k_scale_after_softcap +\| +\d+ \|( +0 \|){5})")));
}

TEST_F(Suites, FuzzedCasesFollowTheSeedAndReplayById) {
  expect_status(0, "attest run --filter 'dtype == f32' --backend torch-cpu-math --fuzz 1 --seed 4 --out a");
  expect_status(0, "attest run --filter 'dtype == f32' --backend torch-cpu-math --fuzz 0.01 --seed 4 --out b");
  const auto longer = report("a").results, shorter = report("b").results;
  ASSERT_GE(longer.size(), shorter.size());
  EXPECT_TRUE(shorter.back().name.starts_with("fuzz of "));
  EXPECT_EQ(longer[shorter.size() - 1].case_id, shorter.back().case_id);
  const auto compared = std::find_if(shorter.rbegin(), shorter.rend(), [](const Result& r) { return r.compared; });
  expect_status(0, "attest repro --backend torch-cpu-math " + compared->case_id + " --out c");
  EXPECT_EQ(report("c").results[0].share(), compared->share());
}

}  // namespace
}  // namespace attest
