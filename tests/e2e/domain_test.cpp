// Lanes that take only some types and sizes.
#include "model/case_id.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class NarrowLane : public Sandbox {
 protected:
  static std::string lane(const std::string& function) { return " --backend k=python:narrow.py:" + function + " "; }

  static size_t compared(const Report& run) { return std::ranges::count_if(run.results, &Result::compared); }

  static std::set<std::string> ids_in(const Report& run, const std::string& name = "k") {
    std::set<std::string> ids;
    for (const Result& result : run.results) {
      if (result.lane == name) ids.insert(result.case_id);
    }
    return ids;
  }

  std::set<std::string> listed(const std::string& command) const {
    const Strings lines = split(trimmed(expect_status(0, command)), '\n');
    return {lines.begin(), lines.end()};
  }
};

TEST_F(NarrowLane, ASoundKernelIsGreenOnPrWithNoFlag) {
  for (const std::string& size : runs_heavy_tests() ? Strings{"64", "128", "160"} : Strings{"64"}) {
    const std::string output = expect_status(0, "SIZES=" + size + " attest run pr" + lane("sound"));
    EXPECT_TRUE(mentions(output, {"takes: bf16 at head size " + size, "not tested: ", "masks", "paged"}));
    const Report run = report();
    EXPECT_GE(compared(run), 500);
    for (const char* kind : {"tile_tails", "long_keys", "gqa", "layouts", "backward", "magnitudes", "stale_plans"})
      EXPECT_GT(run.lanes[0].triggers.at(kind), 0) << kind;
    EXPECT_EQ(run.lanes[0].triggers.at("masks"), 0);
  }
}

TEST_F(NarrowLane, AssertionsOnFeaturesAndLayoutsAreRefusals) {
  const std::string output =
      expect_status(0, "SIZES=32 attest run pr --filter 'kv_len < 140 and q_len < 70 and batch < 9 and q_heads < 9'" +
                           lane("asserts_no_mask"));
  EXPECT_TRUE(mentions(line_after(output, "refuses: "), {"backward", "dropout", "mask", "layouts"}));
}

TEST_F(NarrowLane, AFaultIsFoundAtAMovedCaseWhoseIdReplaysIt) {
  expect_status(1, "SIZES=80 attest run smoke" + lane("drops_a_tail"));
  const std::string id = report().groups.at(0).cases.at(0);
  EXPECT_EQ(parse_case_id(id).head_dim, 80);
  EXPECT_EQ(report().find(id, "k")->moved, true);
  expect_status(1, "SIZES=80 attest repro " + id + lane("drops_a_tail"));
}

TEST_F(NarrowLane, ARuleForAMovedCaseHoldsAndCanBePruned) {
  expect_status(1, "SIZES=160 attest run smoke" + lane("drops_a_tail"));
  write("rules.yaml",
        "version: 1\nrules:\n  - {id: tail, when: head_dim == 160 and kv_len == 129 and causal == none, expect: "
        "mismatch, cases: 1, issue: KERN-1}\n");
  expect_status(
      0, "SIZES=160 attest run smoke --filter 'causal == none' --expectations rules.yaml" + lane("drops_a_tail"));
  expect_status(0, "attest audit --expectations rules.yaml");
  expect_status(1, "SIZES=160 attest run smoke --expectations rules.yaml" + lane("sound"));
  EXPECT_TRUE(mentions(expect_status(0, "attest expect prune attest-out --expectations rules.yaml"), {"Removed tail"}));
}

TEST_F(NarrowLane, ACrashInAProbeIsNoRefusal) {
  expect_status(1, "SIZES=80,128 attest run smoke --filter 'q_len == 40'" + lane("crashes_at_80"));
  EXPECT_GT(std::ranges::count(outcomes(), Outcome::crash), 0);
}

TEST_F(NarrowLane, IfNoProbeSucceedsErrorsAreErrors) {
  expect_status(1, "attest run smoke" + lane("always_raises"));
  EXPECT_EQ(ids_in(report()), listed("attest list smoke"));
  EXPECT_TRUE(report().lanes[0].domain.empty());
}

TEST_F(NarrowLane, RefusingLongKeysIsRed) {
  const std::string run =
      "SIZES=32 attest run pr --filter 'name matches \"long_*\" and q_len < 9 or name == \"square_tiles\" and q_len < "
      "70'" +
      lane("refuses_long_keys");
  EXPECT_TRUE(mentions(expect_status(1, run), {"Lost coverage", "too many keys"}));
  expect_status(0, run + "--supports 'kv_len <= 2048'");
}

TEST_F(NarrowLane, NamedIdsAndOwnFilesMoveOnlyIfTheySaySo) {
  expect_status(1, "CALL_LOG=calls attest run sdpa:dtype=f16" + lane("sound"));
  EXPECT_EQ(read("calls"), "torch.float16 64\n");
  write("c.yaml", "version: 1\ncases: [{dtype: f16, kv_len: 33}]\n");
  expect_status(1, "attest run c.yaml" + lane("sound"));
  expect_status(1, "attest run smoke sdpa" + lane("sound"));
  EXPECT_EQ(report().find("sdpa", "k")->outcome, Outcome::error);
  write("c.yaml", "version: 1\nmove: true\ncases: [{dtype: f16, kv_len: 33}]\n");
  expect_status(0, "attest run c.yaml" + lane("sound"));
  EXPECT_EQ(ids_in(report()), std::set<std::string>{"sdpa:dtype=bf16,head_dim=128,kv_len=33"});
  expect_status(1, "attest run c.yaml --as-written" + lane("sound"));
}

TEST_F(NarrowLane, ProbesAreRememberedUntilTheCodeChanges) {
  write("c.yaml", "version: 1\nmove: true\ncases: [{dtype: f16}]\n");
  const auto calls = [&] {
    expect_status(0, "rm -f calls; CALL_LOG=calls attest run c.yaml --backend remembered=python:narrow.py:sound");
    return std::ranges::count(read("calls"), '\n');
  };
  EXPECT_GT(calls(), 1);
  EXPECT_EQ(calls(), 1);
  write("narrow.py", read("narrow.py") + "# Changed.\n");
  EXPECT_GT(calls(), 1);
}

TEST_F(NarrowLane, SupportsNarrowsTheDomainOrReplacesIt) {
  expect_status(0, "SIZES=64,128 attest run smoke --supports 'head_dim < 100'" + lane("sound"));
  EXPECT_EQ(report().lanes[0].domain.takes.at("head_dim in bf16"), Strings{"64"});
  expect_status(1, "attest run smoke --supports 'dtype == bf16 and head_dim in [64, 128]'" + lane("sound"));
  expect_status(1, "attest run smoke --supports 'dtype in [f16, bf16]'" + lane("sound"));
}

TEST_F(NarrowLane, ListShardsAndMergeAgreeWhenLanesRunDifferentCases) {
  const std::string lanes = "smoke" + lane("sound") + "--backend torch-cpu-math ";
  expect_status(0, "attest run --out whole " + lanes);
  EXPECT_EQ(ids_in(report("whole")), listed("attest list smoke" + lane("sound")));
  EXPECT_EQ(ids_in(report("whole"), "torch-cpu-math"), listed("attest list smoke"));
  for (const std::string shard : {"1", "2", "3"})
    expect_status(0, "attest run --shard " + shard + "/3 --out s/" + shard + " " + lanes);
  expect_status(0, "attest merge s --out merged");
  EXPECT_EQ(report("merged").results.size(), report("whole").results.size());
  EXPECT_EQ(report("merged").lanes[0].triggers, report("whole").lanes[0].triggers);
  EXPECT_TRUE(mentions(expect_status(0, "attest diff whole merged"), {"no change"}));
  expect_status(0, "SIZES=64 attest run --shard 3/3 --out s/3 " + lanes);
  EXPECT_TRUE(mentions(expect_status(3, "attest merge s --out merged"), {"another domain"}));
}

TEST_F(NarrowLane, ARequirementCountsTheCasesThatRan) {
  write("rules.yaml",
        "version: 1\nrequire:\n  - {id: tails, when: kv_len == 129}\n  - {id: half, when: dtype == f16}\n");
  const std::string output = expect_status(1, "attest run smoke --expectations rules.yaml" + lane("sound"));
  EXPECT_TRUE(mentions(output, {"'half'"}));
  EXPECT_FALSE(contains(output, "'tails'"));
}

TEST_F(NarrowLane, ADomainThatShrinksIsLostCoverageAndOneThatGrowsIsNot) {
  expect_status(0, "SIZES=96,160 attest run smoke --out wide" + lane("sound"));
  EXPECT_TRUE(
      mentions(expect_status(1, "sleep 1; SIZES=160 attest run smoke --baseline wide --out narrow" + lane("sound")),
               {"no longer takes head_dim 96 in bf16"}));
  EXPECT_TRUE(mentions(expect_status(1, "attest diff wide narrow"), {"smaller domain"}));
  expect_status(0, "SIZES=160 attest run smoke --out narrow" + lane("sound"));
  expect_status(0, "attest diff narrow wide");
  expect_status(0, "attest history add wide narrow");
  EXPECT_TRUE(
      mentions(expect_status(0, "attest history show"), {"Lost coverage", "no longer takes head_dim 96 in bf16"}));
}

TEST_F(NarrowLane, FuzzedCasesMoveToo) {
  expect_status(0, "SIZES=32 attest run smoke --fuzz 0.5" + lane("sound"));
  EXPECT_TRUE(std::ranges::any_of(report().results,
                                  [](const Result& each) { return each.name.starts_with("fuzz") && each.compared; }));
}

using Convened = NarrowLane;

TEST_F(Convened, NanForEmptyRowsIsOneGroupThatNamesItsFlag) {
  const std::string run = "SIZES=32 attest run pr --filter 'name in [\"all_masked\", \"masks_with_causal\"]'";
  EXPECT_TRUE(mentions(expect_status(1, run + lane("nan_for_empty_rows")),
                       {"empty_rows, a query that sees no key", "--convention empty_rows=any"}));
  EXPECT_EQ(report().groups.size(), 1);
  expect_status(0, run + lane("nan_for_empty_rows") + "--convention empty_rows=any --out any");
  EXPECT_TRUE(mentions(expect_status(1, "attest diff attest-out any"), {"new convention empty_rows=any"}));
}

TEST_F(Convened, TheOtherRowsAreStillChecked) {
  const std::string run = "attest run sdpa:dtype=bf16,head_dim=128,mask=bool,mask_pattern=rows ";
  const std::string output =
      expect_status(1, run + "--convention empty_rows=any" + lane("spoils_a_row_beside_an_empty_one"));
  EXPECT_TRUE(mentions(line_after(output, "rerun: "), {"--convention empty_rows=any"}));
  expect_status(0, run + lane("declares_nan"));
  expect_status(1, run + "--convention empty_rows=zero" + lane("declares_nan"));
  expect_status(1, run + "--convention empty_rows=nan --backend torch-cpu-math");
}

TEST_F(Convened, EachOtherEdgeIsExcusedByItsOwnConventionAlone) {
  write("edges.py",
        "import torch\n"
        "def sdpa(q, k, v, scale=None):\n"
        "    assert q.numel() > 0\n"
        "    q, v = q.nan_to_num(), v[:, :, : k.shape[2]]\n"
        "    return (q @ k.mT * (abs(scale) if scale else 0.125)).softmax(-1) @ v\n");
  const TextMap cases = {{"nonfinite_inputs", "sdpa:special=nan"},
                         {"nonpositive_scale", "sdpa:scale=-1"},
                         {"zero_sizes", "sdpa:q_len=0"},
                         {"invalid_calls", "sdpa:invalid=v_longer"}};
  for (const auto& [name, id] : cases) {
    const std::string run = "attest run sdpa " + id + " --backend python:edges.py:sdpa --convention ";
    EXPECT_TRUE(mentions(expect_status(1, run + "empty_rows=any"), {"--convention " + name + "=any"}));
    expect_status(0, run + name + "=any");
  }
}

TEST_F(Convened, AMisspeltOneIsBadInput) {
  EXPECT_TRUE(mentions(expect_status(2, "attest run --convention empty_row=any"), {"did you mean 'empty_rows'"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest run --convention empty_rows=inf"), {"zero, nan, any"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest run --convention empty_rows"), {"NAME=VALUE"}));
}

using FirstScreen = NarrowLane;

TEST_F(FirstScreen, IsInOrderOfHarmAndFitsInFortyLines) {
  const std::string output =
      expect_status(1, "attest run smoke sdpa:dtype=bf16,head_dim=128,mask=bool,mask_pattern=rows" +
                           lane("has_many_faults") + "2>/dev/null");
  EXPECT_LE(std::ranges::count(output, '\n'), 40);
  EXPECT_LT(output.find("times the reference"), output.find("SIGABRT"));
  EXPECT_LT(output.find("SIGABRT"), output.find("RuntimeError"));
  const std::string all = expect_status(1, "attest summary attest-out --all");
  EXPECT_LT(all.rfind("RuntimeError"), all.find("--convention empty_rows=any"));
}

TEST_F(FirstScreen, CountsFallbacksWhichALaneMayForbid) {
  expect_status(0, "attest run smoke --out own" + lane("sound") + "--filter 'name == \"lengths\" and causal == none'");
  const std::string run =
      "attest run smoke --filter 'name == \"lengths\" and causal == none' --supports 'dtype == bf16 and head_dim == "
      "128'" +
      lane("falls_back");
  EXPECT_TRUE(mentions(expect_status(0, run), {"fallback: 7 of 12 compared cases ran torch's own attention"}));
  EXPECT_EQ(report().find("sdpa:dtype=bf16,head_dim=128,kv_len=513,q_len=1", "k")->route,
            (Strings{"fallback: torch's own attention", "torch's kernel: flash"}));
  EXPECT_TRUE(mentions(expect_status(1, "attest diff own attest-out"), {"now it falls back"}));
  EXPECT_TRUE(mentions(expect_status(1, run + "--baseline own"), {"now a fallback to torch's own attention"}));
  EXPECT_TRUE(mentions(expect_status(1, run + "--forbid-fallback"), {"7 FAILED", "which the lane forbids"}));
}

TEST_F(FirstScreen, CasesMoveToTheKernelBehindAFallback) {
  write("c.yaml", "version: 1\nmove: true\ncases: [{kv_len: 300}]\n");
  EXPECT_TRUE(
      mentions(expect_status(1, "attest run smoke c.yaml" + lane("hides_a_fault_behind_a_fallback")), {"fallback: "}));
  const Report run = report();
  EXPECT_TRUE(run.find("sdpa:kv_len=300", "k")->fell_back);
  EXPECT_EQ(run.find("sdpa:dtype=bf16,head_dim=128,kv_len=300", "k")->outcome, Outcome::mismatch);
}

TEST_F(FirstScreen, SaysWhichCausalMasksAreRefusedAndHowAFileMoves) {
  EXPECT_TRUE(
      mentions(expect_status(0, "attest run smoke" + lane("only_causal")), {"refuses: causal=none|bottom_right"}));
  write_seeded_cases(3);
  EXPECT_TRUE(mentions(expect_status(1, "attest run c.yaml" + lane("sound")), {"`move: true`"}));
}

TEST_F(FirstScreen, DoesNotCallAFeatureRefusedThatWasCompared) {
  write("c.yaml", "version: 1\nmove: true\ncases: [{dtype: bf16, head_dim: 128, causal: true, softcap: 1e6}]\n");
  EXPECT_FALSE(contains(expect_status(0, "attest run c.yaml" + lane("has_a_softcap_only_if_causal")), "refuses:"));
  EXPECT_TRUE(report().lanes[0].domain.is_refused({"softcap", "true"}));
}

TEST_F(FirstScreen, AFaultOfEveryCallIsNotBlamedOnAnEdge) {
  EXPECT_FALSE(contains(expect_status(1, "attest run sdpa sdpa:batch=0 sdpa:q_heads=0" + lane("always_raises")),
                        "--convention"));
}

TEST_F(FirstScreen, AResultThatALaterCallOverwritesFailsAndReplays) {
  const std::string output = expect_status(1, "attest run smoke --jobs 1" + lane("reuses_its_buffer"));
  EXPECT_TRUE(mentions(output, {"corruption", "that result is overwritten"}));
  expect_status(1, line_after(output, "rerun: "));
}

TEST_F(FirstScreen, ShowsAPrecisionClassWhichIsALossWhenItIsNew) {
  expect_status(0, "attest run sdpa --backend torch-cpu-math --out plain");
  EXPECT_TRUE(mentions(expect_status(0, "attest run sdpa --backend torch-cpu-math --precision tf32"), {"allows tf32"}));
  EXPECT_TRUE(mentions(expect_status(1, "attest diff plain attest-out"), {"new precision class tf32"}));
  expect_status(0, "attest diff attest-out plain");
}

}  // namespace
}  // namespace attest
