// Calls whose inputs are codes and scales.
#include "support/serving_sandbox.h"

namespace attest {
namespace {

using enum Outcome;

class Quantised : public ServingSandbox {
 protected:
  std::string diagnosis_of(const std::string& mutant, const std::string& rest) {
    return expect_status(1, "attest run" + step("kv_heads=2,kv_quant=e4m3,q_heads=4," + rest) + design(mutant));
  }
};

TEST_F(Quantised, AFunctionThatTakesOnlyE4m3CachesIsGreenOnPrWithNoFlag) {
  EXPECT_TRUE(mentions(expect_status(0, "attest run pr" + lane("e4m3_only")), {"only caches of e4m3"}));
  EXPECT_GE(compared("quantised_caches"), 1000);
  for (const char* kind : {"unused_nan", "high_page_ids", "stale_plans", "long_keys", "guard_pages"})
    EXPECT_GT(compared(kind), 0) << kind;
}

TEST_F(Quantised, SoundDesignsPassEveryFormat) {
  for (const char* name : {"quantised_lift_448", "quantised_widened", "quantised_products"}) {
    expect_status(0, "attest run pr --filter 'name in [\"quantised_formats\", \"leading_keys\"]'" + design(name));
    EXPECT_EQ(outcomes(), std::vector(report().results.size(), pass)) << name;
  }
}

TEST_F(Quantised, FaultsAreNamed) {
  const std::string lengths = "seqs=1/300+4/70";
  EXPECT_TRUE(mentions(expect_status(1, "attest run" + step("kv_quant=e4m3," + lengths) + lane("first_heads_scale")),
                       {"the first head's scale was used for k"}));
  EXPECT_TRUE(mentions(diagnosis_of("v_scale_of_first_sequence", lengths), {"first sequence's scale was used for v"}));
  EXPECT_TRUE(mentions(diagnosis_of("subnormal_codes_flushed", "code_range=low," + lengths), {"subnormal codes"}));
  EXPECT_TRUE(mentions(diagnosis_of("weights_not_lifted", "inputs=leading_key,q_quant=true,seqs=1/1000"),
                       {"small weights vanish"}));
  EXPECT_TRUE(mentions(diagnosis_of("undeclared_fp8_q", lengths), {"--precision requantised_q"}));
  EXPECT_TRUE(mentions(diagnosis_of("undeclared_fp8_weights", lengths), {"--precision fp8_weights"}));
}

TEST_F(Quantised, ScalesForEachTokenLieInPages) {
  const std::string run = "attest run pr --filter 'name in [\"token_scales\", \"leading_keys\"]'";
  EXPECT_TRUE(mentions(expect_status(0, run + lane("token_scales")), {"only caches of int8"}));
  EXPECT_GE(compared("quantised_caches"), 25);
  expect_status(1, run + lane("one_scale_for_a_page"));
}

TEST_F(Quantised, AnOutputOfCodesIsHeldToItsOwnRounding) {
  const std::string run = "attest run pr --filter 'name == \"quantised_outputs\" and kv_quant == none'";
  expect_status(0, run + lane("fp8_output"));
  EXPECT_GE(compared("quantised_output"), 5);
  EXPECT_EQ(std::ranges::count(outcomes(), inconclusive), 0);
  const std::string output = expect_status(1, run + lane("truncates_its_output"));
  EXPECT_FALSE(contains(output, "padding keys") || contains(output, "--precision")) << output;

  expect_status(0, "attest repro" + step("out_quant=true,seqs=3/20") + "--export script.py" + lane("fp8_output"));
  EXPECT_TRUE(mentions(expect_status(0, "python3 script.py"), {"passed"}));
}

TEST_F(Quantised, AFunctionThatGivesOnlyCodesMeetsEveryStep) {
  expect_status(0, "attest run pr --filter 'name in [\"window_edges\", \"step_values\"]'" + lane("only_fp8_output"));
  EXPECT_GE(compared("quantised_output"), 20);
  EXPECT_EQ(compared("quantised_output"), compared("serving_steps"));
}

TEST_F(Quantised, PaddingKeysAreNamedAfterTheMeanIsTakenOffK) {
  for (const std::string keys : {"1", "2", "65"}) {
    const std::string run = "attest run sdpa:dtype=f16,inputs=offset_k,kv_len=" + keys + " --precision int8_qk";
    EXPECT_TRUE(mentions(expect_status(1, run + lane("pads_with_the_mean_key")),
                         {"padding keys counted in the softmax (tiles of 64)"}));
  }
}

TEST_F(Quantised, WeightsThatVanishOnlyAmongCachedKeysAreNamed) {
  const std::string run = "attest run" + step("inputs=leading_key,kv_quant=e4m3,seqs=4/700+20/1030") +
                          step("inputs=leading_key,kv_quant=e4m3,seqs=1/4099") + lane("unlifted_prefix");
  for (const std::string classes : {"", "--precision requantised_q,fp8_weights"})
    EXPECT_TRUE(mentions(expect_status(1, run + classes), {"2 failures on k: small weights vanish"}));
}

TEST_F(Quantised, AHypothesisThatWouldFitAnyOutputIsNoDiagnosis) {
  EXPECT_FALSE(contains(diagnosis_of("q_scale_by_query_head", "q_quant=true,seqs=1/16+1/17+1/15"), "no scale"));
}

TEST_F(Quantised, TheClassesExcuseEightBitProductsButNotVanishingWeights) {
  const std::string run = "attest run" + step("inputs=leading_key,kv_quant=e4m3,q_quant=true,seqs=1/1000") +
                          step("kv_quant=e4m3,seqs=4/300") + "--precision requantised_q,fp8_weights";
  expect_status(0, run + design("undeclared_fp8_q"));
  expect_status(0, run + design("undeclared_fp8_weights"));
  expect_status(1, run + design("weights_not_lifted"));
}

TEST_F(Quantised, RoundedScalesNeedTheirClassWhichIsNamed) {
  const std::string run = "attest run pr --filter 'name == \"quantised_steps\"'" + lane("rounds_its_scales");
  EXPECT_TRUE(mentions(expect_status(1, run), {"--precision rounded_scales"}));
  expect_status(0, run + "--precision rounded_scales");
}

TEST_F(Quantised, AKernelThatQuantisesInsideNeedsItsClass) {
  const std::string run = "attest run smoke --backend python:narrow.py:int8_scores";
  expect_status(1, run);
  expect_status(0, run + " --precision int8_qk");
}

TEST_F(Quantised, EqualKeysMayAllRoundOneWayInInt8) {
  expect_status(0,
                "attest run sdpa:causal=top_left,dtype=bf16,head_dim=128,inputs=leading_key,kv_heads=2,kv_len=300,"
                "q_heads=4,q_len=300 --precision int8_qk" +
                    lane("int8_blocks"));
}

TEST_F(Quantised, PaddingIsCountedRightAmongManyKeysAndNotBlamedBesideALeadingKey) {
  EXPECT_TRUE(mentions(expect_status(1, "attest run sdpa:dtype=f16,kv_len=2049,q_heads=4,q_len=1 --precision int8_qk" +
                                            lane("int8_blocks_with_padding")),
                       {"63 padding keys"}));
  const std::string shown = expect_status(
      1, "attest run sdpa:dtype=f16,inputs=leading_key,kv_len=4099,q_heads=4,q_len=1" + lane("rounds_each_product"));
  EXPECT_FALSE(contains(shown, "padding keys")) << shown;
}

TEST_F(Quantised, ScalesFollowTheirSequencesUnderAPromise) {
  const std::string id = step("kv_quant=e4m3,q_quant=true,seqs=1/300+40/40+1/17");
  expect_status(0, "attest run --promise batch_invariant" + id + design("quantised_folded"));
  EXPECT_EQ(outcomes(), std::vector{pass});
}

TEST_F(Quantised, ACallThatCannotBeQuantisedIsRefusedBeforeAnyKernelRuns) {
  EXPECT_TRUE(mentions(expect_status(2, "attest run sdpa:kv_quant=q8_0,head_dim=80"), {"multiples of 32"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest run sdpa:kv_quant=e4m3,backward=true"), {"forward call"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest run sdpa:kv_quant=int8,q_quant=true"), {"needs kv_quant: e4m3"}));
}

TEST_F(Quantised, GgmlRunsItsBlockFormats) {
  if (!is_installed("ggml")) GTEST_SKIP() << "not installed";
  for (const std::string format : {"q8_0", "q4_0"}) {
    expect_status(0, "attest run pr --backend ggml-cpu --filter 'kv_quant == " + format + "'");
    EXPECT_GE(compared("quantised_caches"), 30) << format;
  }
}

}  // namespace
}  // namespace attest
