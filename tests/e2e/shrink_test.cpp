#include "model/case_id.h"
#include "support/sandbox.h"

namespace attest {
namespace {

using Shrinking = Sandbox;

TEST_F(Shrinking, TheNegativeScaleBugShrinksFromAModelSizedCaseAndItsScriptShowsIt) {
  const std::string output = expect_status(0,
                                           "attest shrink "
                                           "sdpa:causal=top_left,dtype=bf16,head_dim=128,kv_heads=8,kv_len=512,q_heads="
                                           "32,q_len=512,scale=-0.3 --backend torch-cpu-flash");
  EXPECT_TRUE(mentions(output, {"only when causal", "only when scale <= 0"}));
  const std::string rerun = line_after(output, "rerun: ");
  const Case c = parse_case_id(words(rerun).at(2));
  EXPECT_LE(std::max(c.q_len, c.kv_len), 2);
  shell(rerun + " --export bug.py");
  EXPECT_TRUE(mentions(expect_status(1, "python3 -I bug.py"), {"is nan, and in float64", "FAILED"}));
  expect_status(0, "sed s/FLASH_ATTENTION/MATH/ bug.py | python3 -I -");
}

TEST_F(Shrinking, ItFindsTheBoundaryAndKeepsToOneFault) {
  const std::string lane = " --backend 'exec:python3 stateful_worker.py wide_causal'";
  EXPECT_TRUE(mentions(
      expect_status(
          0, "attest shrink sdpa:batch=2,causal=top_left,head_dim=256,kv_heads=1,kv_len=200,q_len=99,scale=0.2" + lane),
      {": sdpa:causal=top_left,head_dim=129,kv_len=1,q_heads=1,q_len=1\n",
       "fails from head_dim 129, only when causal\n"}));
  EXPECT_TRUE(mentions(expect_status(1, "attest shrink sdpa" + lane), {"Nothing to shrink"}));
  expect_status(3, "attest shrink sdpa --backend torch-rocm-math");
}

TEST_F(Shrinking, ScriptsAgreeWithAttest) {
  const std::pair<const char*, int> verdicts[] = {
      {"sdpa:backward=true,batch=2,dtype=bf16,k_layout=padded_odd,kv_heads=1,mask=float,mask_grad=true,rank=5 "
       "--backend torch-cpu-math",
       0},
      {"sdpa:mask=bool,mask_pattern=rows,special=nan,special_in=v --backend torch-cpu-math@deterministic", 0},
      {"sdpa_with_kv_cache:cache_len=16,start_pos=2,steps=3+1 --backend torch-cpu-flash", 0},
      {"sdpa:invalid=v_longer --backend torch-cpu-math", 0},
      {"sdpa:invalid=v_longer --backend torch-cpu-flash", 1},
      {"sdpa:head_dim=32,kv_len=130,q_alias=unfold,q_heads=4,q_len=9 --backend torch-cpu-flash", 1},
      {"sdpa:q_len=3 --backend python:bad.py:by_length", 1},
      {"sdpa --backend python:tf32.py:simulated@tf32", 1},
      {"sdpa:q_len=3 sdpa:q_len=4 --backend python:bad.py:by_length", 0}};
  for (const auto& [arguments, status] : verdicts) {
    shell(std::string("rm -f script.py; attest repro --export script.py ") + arguments);
    EXPECT_TRUE(mentions(expect_status(status, "python3 -I script.py"), {status == 0 ? ": passed" : ": FAILED"}))
        << arguments;
  }
}

TEST_F(Shrinking, ScriptsOfOtherCallsAndOfWorkersAgreeWithAttest) {
  const std::string step =
      "sdpa:causal=bottom_right,dtype=bf16,head_dim=128,kv_heads=2,page_size=16,q_heads=4,seqs=1/5+3/20,spare_rows=3,";
  const std::string mutants = " --backend 'exec:" + build_path("libexec/attest/attest-mutants").string();
  const std::pair<std::string, int> verdicts[] = {
      {step + "unused=nan --backend python:serving.py:paged", 0},
      {step + "unused=nan --backend python:serving.py:multiplies_the_tail", 1},
      {step + "kv_quant=e4m3 --backend python:serving.py:e4m3_only", 0},
      {step + "kv_quant=e4m3 --backend python:serving.py:first_heads_scale", 1},
      {"sdpa:dtype=f16,lse=true,softcap=2,seqs=1/40+0/0+17/33 --backend python:serving.py:packed", 0},
      {"sdpa:backward=true,mask=float,mask_grad=true,sinks=true,softcap=2 --backend python:features.py:sdpa", 0},
      {"sdpa:dtype=bf16,kv_len=200,repeats=2,sinks=true" + mutants + " sinks_per_split'", 1},
      {"sdpa:backward=true,dtype=bf16,q_layout=bshd,softcap=2" + mutants + " prescaled_q'", 0}};
  for (const auto& [arguments, status] : verdicts) {
    shell("rm -f script.py; attest repro --export script.py " + arguments);
    EXPECT_TRUE(mentions(expect_status(status, "python3 -I script.py"), {status == 0 ? "passed" : "and in float64"}))
        << arguments;
  }
}

TEST_F(Shrinking, AScriptOfAServingStepSeesAWrongTypeOrShapeAndAChangedInput) {
  const std::string call = "packed(q, k, v, cu_seqlens_q, cu_seqlens_k, causal)";
  for (const auto& [result, words] : {std::pair{call + ".float()", "out has the type"},
                                      {call + ".repeat(1, 1, 2)", "out has the shape"},
                                      {call + " + q.zero_()", "an input was changed"}}) {
    write("k.py", "from serving import packed\ndef f(q, k, v, cu_seqlens_q, cu_seqlens_k, causal): return " + result);
    expect_status(1, "attest repro sdpa:dtype=f16,seqs=1/30+5/40 --backend python:k.py:f --export s.py");
    EXPECT_TRUE(mentions(expect_status(1, "python3 -IB s.py"), {std::string("AssertionError: ") + words}));
  }
}

TEST_F(Shrinking, AnExportRefusesWhatItCannotSayAndOverwritesNoKernel) {
  EXPECT_TRUE(mentions(expect_status(2, "attest repro sdpa:softcap=2 --export s.py"), {"softcap"}));
  EXPECT_TRUE(mentions(expect_status(2, "attest repro sdpa --export bad.py"), {"is no script of attest's"}));
  expect_status(2, "attest repro sdpa --export s.py --backend exec:true");
}

}  // namespace
}  // namespace attest
