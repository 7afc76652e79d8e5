#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;

class Features : public Sandbox {
 protected:
  Result run_mutant(const std::string& name, const std::string& id) const {
    const std::string program = shell_quoted(build_path("libexec/attest/attest-mutants").string());
    shell(formatted("attest run {} --backend {}", id, shell_quoted(formatted("exec:{} {}", program, name))));
    return report().results.at(0);
  }
};

TEST_F(Features, TheOracleAgreesWithAutogradInFloat64OnEveryFeature) {
  write("c.yaml", R"(
version: 1
defaults: {dtype: f64, batch: 5, q_heads: 4, kv_heads: 2, q_len: 9, kv_len: 40, head_dim: 8, backward: true}
matrices:
  - axes:
      feature: [{}, {softcap: 2}, {alibi: true}, {sinks: true}, {lse: true}, {varlen: true}, {window_left: 5}, {dropout: 0.25},
                {mask: float, mask_grad: true}, {page_size: 16, backward: false}, {softcap: 2, sinks: true, dropout: 0.5, lse: true}]
      causal: [none, top_left, bottom_right]
cases:
  - {mask: float, mask_grad: true, mask_shape: 1h1k, grads: none}
  - {window_left: 3, window_right: 2, grads: kv}
)");
  expect_status(0, "attest run c.yaml --backend python:features.py:sdpa");
  for (const Result& result : report().results) {
    EXPECT_EQ(result.outcome, pass) << result.case_id << result.message;
    for (const TensorCheck& check : result.checks)
      EXPECT_LT(check.max_abs_error, 1e-12) << result.case_id << " " << check.tensor;
  }
  EXPECT_EQ(report().results[0].checks.size(), 4);
}

TEST_F(Features, ACacheFunctionRunsNativelyAndAnyOtherByComposition) {
  expect_status(
      0,
      "attest run pr --filter 'name == \"replays\"' --backend python:features.py:with_cache --backend torch-cpu-math");
  for (const Result& result : report().results) {
    EXPECT_EQ(result.outcome, pass);
    EXPECT_EQ(contains(joined(result.route, ""), "composed"), result.lane == "torch-cpu-math");
  }
}

TEST_F(Features, WhatAFunctionCannotDoIsUnsupported) {
  const std::string summary = expect_status(
      0,
      "attest run sdpa sdpa:backward=true sdpa:softcap=2 sdpa:dropout=0.5 sdpa:rank=3 sdpa:lse=true --backend "
      "python:features.py:without_autograd");
  EXPECT_EQ(outcomes(), (std::vector{pass, unsupported, unsupported, unsupported, unsupported, unsupported}));
  EXPECT_TRUE(mentions(report().results[2].message, {"no keyword 'softcap'"}));
  EXPECT_TRUE(mentions(summary, {"function.any_rank = True", "2 unsupported: 2 other reasons"}));
}

TEST_F(Features, AFunctionCanAskForCausalAndAMaskTogether) {
  write("both.py", R"(
from features import sdpa
def drops_mask(q, k, v, attn_mask=None, is_causal=False):
    return sdpa(q, k, v, None if is_causal else attn_mask, is_causal=is_causal)
def asks(q, k, v, **keywords):
    return drops_mask(q, k, v, **keywords)
asks.causal_with_mask = True
)");
  expect_status(
      1, "attest run sdpa:causal=top_left,mask=bool --backend python:both.py:drops_mask --backend python:both.py:asks");
  EXPECT_EQ(outcomes(), (std::vector{pass, mismatch}));
}

TEST_F(Features, AnUnwrittenRowOfTheCallersBufferShows) {
  expect_status(1, "attest run sdpa:out_layout=padded sdpa:q_len=5 --backend python:features.py:into_buffer");
  EXPECT_EQ(outcomes(), (std::vector{pass, nonfinite}));
}

TEST_F(Features, ADeclaredRoundingOfQIsAllowedWhereAllOfARowRoundsAlike) {
  const std::string needles = "sdpa:backward=true,inputs=needle,kv_len=300,lse=true,q_len=70";
  for (const char* size : {"40", "80", "128"}) {
    EXPECT_EQ(run_mutant("prescaled_q", needles + ",dtype=bf16,head_dim=" + size).outcome, pass) << size;
    EXPECT_EQ(run_mutant("tf32", needles + ",head_dim=" + size).outcome, pass) << size;
  }
  EXPECT_EQ(run_mutant("undeclared_tf32", needles).outcome, mismatch);
}

TEST_F(Features, ALongSumAfterOneLargeTermIsWithinTheBound) {
  for (const std::string size : {"128", "256", "576"})
    EXPECT_EQ(run_mutant("tiled", "sdpa:inputs=very_low_scores,kv_len=290,q_len=35,head_dim=" + size).outcome, pass)
        << size;
}

TEST_F(Features, SideEffectsHaveOutcomesOfTheirOwn) {
  const std::string cached = "sdpa_with_kv_cache:cache_len=32,q_len=3,start_pos=2";
  EXPECT_EQ(run_mutant("writes_past_end", "sdpa:head_dim=20").outcome, corruption);
  EXPECT_TRUE(mentions(run_mutant("q_scaled_in_place", "sdpa:scale=0.5").message, {"changed the input q"}));
  EXPECT_EQ(run_mutant("cache_tile_overrun", cached).outcome, corruption);
  EXPECT_TRUE(mentions(run_mutant("caches_swapped", cached).message, {"k_cache: row 2"}));
  EXPECT_EQ(run_mutant("stale_tile_race", "sdpa:kv_len=300").outcome, pass);
  EXPECT_EQ(run_mutant("stale_tile_race", "sdpa:kv_len=300,repeats=10").outcome, nondeterministic);
  EXPECT_EQ(run_mutant("stale_plan", "sdpa").outcome, pass);
  EXPECT_EQ(run_mutant("stale_plan", "sdpa:primed_by=scale").outcome, mismatch);
  EXPECT_TRUE(mentions(run_mutant("dropout_shared_by_heads", "sdpa:dropout=0.5,q_len=64").message, {"heads 1 apart"}));
  const Result refused = run_mutant("tiled", "sdpa:invalid=v_longer");
  EXPECT_EQ(refused.outcome, pass);
  EXPECT_FALSE(refused.compared);
}

TEST_F(Features, ADiagnosisNamesTheWrongMeaning) {
  const std::array<std::string, 3> examples[] = {
      {"always_bottom_right", "sdpa:causal=top_left,kv_len=40", "equals bottom-right causal"},
      {"key_tail_dropped", "sdpa:kv_len=65", "last key ignored"},
      {"key_tail_dropped", "sdpa:kv_len=100,dtype=bf16", "last 36 keys ignored"},
      {"undeclared_tf32", "sdpa", "TF32"},
      {"scale_ignored", "sdpa:scale=0.5", "default scale used"},
      {"causal_leak", "sdpa:causal=top_left,dtype=f16", "leaks one future key"},
      {"groups_interleaved", "sdpa:q_heads=4,kv_heads=2", "head % kv_heads"},
      {"padded_keys_counted", "sdpa", "48 padding keys"},
      {"dk_unscaled", "sdpa:backward=true,scale=0.25", "dk is 0.5 times"}};
  for (const auto& [mutant, id, diagnosis] : examples)
    EXPECT_TRUE(mentions(run_mutant(mutant, id).diagnosis.text, {diagnosis})) << mutant;
  EXPECT_EQ(run_mutant("sum_not_rescaled", "sdpa:kv_len=200").diagnosis.text, "");
  EXPECT_EQ(run_mutant("query_tail_unwritten", "sdpa:q_len=35").where, "only rows 32-34 (the tail after tiles of 32)");
}

TEST_F(Features, ZerosForARowOfTheLowestValueAreNotPutDownToPadding) {
  write("k.py", R"(from features import sdpa
def f(q, k, v, attn_mask):
    return sdpa(q, k, v, attn_mask) * (attn_mask.amax(-1, keepdim=True) > -1e30)
)");
  const std::string id = "sdpa:dtype=bf16,inputs=census,kv_len=8,mask=float,mask_fill=min,mask_pattern=all";
  EXPECT_FALSE(contains(expect_status(1, "attest run --backend python:k.py:f " + id), "padding keys"));
  EXPECT_EQ(outcomes(), std::vector{Outcome::mismatch});
}

TEST_F(Features, AKernelThatRefusesMasksIsNotSaidToRefuseTheLengthsOfChunks) {
  write("k.py", R"(from features import sdpa
def f(q, k, v, attn_mask=None, is_causal=False):
    if attn_mask is not None:
        raise NotImplementedError("no masks")
    return sdpa(q, k, v, is_causal=is_causal)
)");
  write("c.yaml", R"(version: 1
matrices:
- name: cached
  axes: {op: [sdpa_with_kv_cache], cache_len: [32], start_pos: [0, 5, 9], q_len: [1, 2, 7]}
)");
  EXPECT_TRUE(mentions(expect_status(0, "attest run c.yaml --backend python:k.py:f"), {"5 passed, 4 unsupported"}));
}

TEST_F(Features, WhereNamesAPeriodAndPutsNanApart) {
  write("k.py", R"(from features import sdpa
def f(q, k, v):
    out = sdpa(q, k, v)
    out[:, :, 7::8] += 1
    if q.shape[2] == 65:
        out[0, 1, 2] = float("nan")
    return out
)");
  expect_status(1, "attest run sdpa:q_len=64 sdpa:q_len=65 --backend python:k.py:f");
  EXPECT_EQ(report().results.at(0).where, "only rows 7 in each tile of 8");
  EXPECT_EQ(report().results.at(1).where,
            "not finite: only head 1; only row 2. 1024 finite elements are wrong too: only rows 7 in each tile of 8");
}

TEST_F(Features, TheAdvisedClassIsTheCauseAndExcusesNothingElse) {
  write("k.py", R"(def f(q, k, v):
    if q.dtype.itemsize == 8:
        return (q @ k.mT * q.shape[3] ** -0.5).float().softmax(-1).double() @ v * (1 + 1e-4 * (q.shape[2] == 5))
    return (((q * q.shape[3] ** -0.5).float() @ k.float().mT).softmax(-1) @ v.float()).to(q.dtype)
)");
  const std::string run = "attest run --backend python:k.py:f ",
                    near_a_power = "sdpa:backward=true,dtype=bf16,head_dim=255,kv_len=130,q_len=17";
  EXPECT_TRUE(mentions(expect_status(1, run + "sdpa:dtype=f64"), {"--precision f32_softmax"}));
  EXPECT_TRUE(mentions(expect_status(1, run + near_a_power), {"--precision prescaled_q"}));
  expect_status(0, run + near_a_power + " sdpa:dtype=f64 --precision f32_softmax,prescaled_q");
  expect_status(1, run + "sdpa:dtype=f64,q_len=5 --precision f32_softmax");
}

TEST_F(Features, AShellsStatusIsDecodedAndATitleHasRealNumbers) {
  write("k.py",
        "import os\ndef f(q, k, v):\n    if q.shape[2] == 1: os._exit(136)\n    raise ValueError(f'{k.shape[2]} "
        "keys')\n");
  EXPECT_TRUE(mentions(expect_status(1, "attest run sdpa:q_len=1 sdpa:kv_len=3 sdpa:kv_len=5 --backend python:k.py:f"),
                       {"status 136, a shell's way to say SIGFPE", "ValueError: 3 keys (the numbers vary)"}));
}

TEST_F(Features, APrecisionClassWidensTheBoundAndShowsInTheReport) {
  write("rounded.py", "from features import sdpa\ndef f(q, k, v): return sdpa(q.half().float(), k, v)\n");
  EXPECT_TRUE(mentions(expect_status(1, "attest run sdpa --backend python:rounded.py:f"), {"--precision tf32"}));
  EXPECT_TRUE(
      mentions(expect_status(0, "attest run sdpa --backend python:rounded.py:f --precision tf32"), {"allows tf32"}));
  EXPECT_EQ(report().lanes[0].precision, std::vector{PrecisionClass::tf32});
}

}  // namespace
}  // namespace attest
