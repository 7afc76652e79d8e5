// Packed and paged steps, on kernels in FlashAttention's vocabulary.
#include "model/case_id.h"
#include "support/serving_sandbox.h"

namespace attest {
namespace {

using enum Outcome;

using Serving = ServingSandbox;

TEST_F(Serving, ASoundPagedFunctionIsGreenOnPrWithNoFlag) {
  EXPECT_TRUE(
      mentions(expect_status(0, "attest run pr" + lane("paged")),
               {"takes: bf16 at head size 128, 256", "only pages, of every size tried but 1, 5", "causal=none"}));
  EXPECT_GE(compared("serving_steps"), 300);
  for (const char* kind : {"unused_nan", "high_page_ids", "stale_plans", "windows", "long_keys", "empty_rows"})
    EXPECT_GT(compared(kind), 0) << kind;
}

TEST_F(Serving, EachOfFlashAttentionsSignaturesGetsItsOwnCall) {
  const std::string sizes = ":dtype=f16,kv_heads=1,";
  const std::pair<const char*, Strings> calls[] = {
      {"packed",
       {"sdpa" + sizes + "lse=true,seqs=1/40+0/0+17/33,spare_rows=3,unused=nan",
        "sdpa" + sizes + "batch=5,softcap=2,varlen=true",
        "sdpa" + sizes + "backward=true,causal=bottom_right,k_layout=packed,seqs=9/9+3/20"}},
      {"dense",
       {"sdpa" + sizes + "batch=2,causal=top_left,scale=0.3", "sdpa" + sizes + "backward=true,q_len=3,window_left=4"}},
      {"with_cache",
       {"sdpa" + sizes + "seqs=2/9+2/30,unused=nan", "sdpa" + sizes + "causal=bottom_right,page_size=4,seqs=2/9+2/30",
        "sdpa" + sizes + "batch=2", "sdpa_with_kv_cache" + sizes + "cache_len=32,start_pos=2,steps=3+1"}}};
  for (const auto& [function, ids] : calls) {
    expect_status(0, "attest run " + joined(ids, " ") + lane(function));
    EXPECT_EQ(outcomes(), std::vector(ids.size(), pass)) << function;
  }
}

TEST_F(Serving, NaNInTheTailOfAPageIsFoundAndShrinksToOneSequence) {
  const std::string dirty = step("seqs=70/200+1/129+4/33,unused=nan");
  expect_status(1, "attest run" + step("seqs=70/200+1/129+4/33") + dirty + lane("multiplies_the_tail"));
  EXPECT_EQ(outcomes(), (std::vector{pass, nonfinite}));
  const std::string output = expect_status(0, "attest shrink" + dirty + lane("multiplies_the_tail"));
  EXPECT_TRUE(mentions(output, {"q_heads=1,seqs=1/1,unused=nan", "fails only when unused == nan"}));
  EXPECT_TRUE(mentions(output, {"--export"}));
}

TEST_F(Serving, TheLogSumExpOfNoKeyMayBeInfiniteButNotNan) {
  const std::string step = " sdpa:causal=bottom_right,dtype=f16,lse=true,seqs=1/0+2/9", nan = lane("nan_without_keys");
  expect_status(0, "attest repro" + step + lane("packed") + " --export sound.py && python3 sound.py");
  EXPECT_TRUE(mentions(expect_status(1, python_oracle_setting() + " attest run --oracle gpu" + step + nan),
                       {"lse: 2 of", "expected -inf"}));
  expect_status(1, "attest repro" + step + nan + " --export script.py");
  EXPECT_TRUE(mentions(expect_status(1, "python3 script.py"), {"lse: 2 of"}));
  expect_status(0, "attest run --convention empty_rows=any" + step + nan);
}

TEST_F(Serving, NoPrecisionClassIsOfferedForAnErrorInOneRow) {
  const std::string run = "attest run sdpa:dtype=f16,kv_len=127,q_len=65" + lane("is_slightly_off_in_one_row");
  expect_status(0, run + " --precision stored_scores,f16_accumulator");
  const std::string shown = expect_status(1, run);
  EXPECT_FALSE(contains(shown, "--precision")) << shown;
}

TEST_F(Serving, AFunctionWithNoQueryLengthsMeetsUnequalKeys) {
  const std::string run = "attest run pr --filter 'name == \"plain_decodes\"'";
  expect_status(0, run + lane("torch_decode"));
  EXPECT_GT(compared("unused_nan"), 0);
  expect_status(1, run + lane("takes_the_first_length"));
}

TEST_F(Serving, APoolPastTwoToThe31ElementsCostsNoMemory) {
  const std::string far = step("page_ids=far,seqs=1/70+3/20");
  expect_status(0, "attest run" + far + lane("paged"));
  expect_status(1, "attest run" + far + design("offsets_in_32_bits"));
  expect_status(0, "attest run" + far + step("seqs=1/70") + lane("copies_the_pool"));
  EXPECT_EQ(outcomes(), (std::vector{unsupported, pass}));
}

TEST_F(Serving, BitsAreHeldOnlyToAPromise) {
  const std::string run = "attest run" + step("seqs=1/300+40/40+1/17");
  expect_status(0, run + design("serving_split_decodes"));
  expect_status(0, run + "--promise batch_invariant,deterministic --out kept" + design("serving_tiled"));
  const std::string output = expect_status(1, run + "--promise batch_invariant" + design("serving_split_decodes"));
  EXPECT_TRUE(mentions(output, {"breaks the promise batch_invariant", "sequence 0 (1/300) alone"}));
  expect_status(1, line_after(output, "rerun: "));

  expect_status(0, run + design("serving_tiled"));
  EXPECT_TRUE(
      mentions(expect_status(1, "attest diff kept attest-out"), {"no longer held to the promise deterministic"}));
  EXPECT_TRUE(mentions(expect_status(2, run + "--promise determinstic"), {"deterministic"}));
}

TEST_F(Serving, AnErrorWithinTheBoundThatVariesBreaksDeterminism) {
  write("noisy.py",
        "import torch\ncalls = []\n"
        "def sdpa(q, k, v):\n"
        "    calls.append(0)\n"
        "    out = torch.nn.functional.scaled_dot_product_attention(q, k, v)\n"
        "    return out if len(calls) % 2 else torch.nextafter(out, 2 * out)\n");
  expect_status(0, "attest run sdpa:repeats=3 --backend python:noisy.py:sdpa");
  expect_status(1, "attest run sdpa --promise deterministic --backend python:noisy.py:sdpa");
  EXPECT_EQ(outcomes(), std::vector{nondeterministic});
}

TEST_F(Serving, ListsOfPagesAndNewKeysReachTheSdk) {
  expect_status(0, "attest run pr --filter 'name == \"engine_memory\"'" + design("serving_lists"));
  EXPECT_EQ(compared("serving_steps"), report().results.size());
}

TEST_F(Serving, AReadPastATensorFaultsOnlyAtAGuardPage) {
  const std::string id = " sdpa:dtype=f16,seqs=1/40+3/9";
  const std::string output = expect_status(
      1, "attest run" + id + id + ",guard_pages=after" + id + ",guard_pages=before" + lane("reads_one_key_more"));
  EXPECT_EQ(outcomes(), (std::vector{pass, crash, pass}));
  EXPECT_TRUE(mentions(output, {"SIGSEGV", "unreadable memory right after each tensor"}));
  for (const char* name : {"last_tile_read_whole", "table_read_ahead"})
    expect_status(1, "attest run pr --fail-fast --filter 'name == \"guarded_steps\"'" + design(name));
}

TEST_F(Serving, AFunctionThatNeedsListsOfBlocksGetsThem) {
  expect_status(0, "attest run pr --filter 'name == \"block_lists\"'" + lane("sparse_only"));
  EXPECT_GE(compared("block_lists"), 10);
  expect_status(1,
                "attest run" + step("kv_heads=2,q_heads=4,seqs=1/700,sparse_block=64") + design("lists_of_first_head"));
}

TEST_F(Serving, AFunctionWithoutVGetsEveryStepAsLatentAttention) {
  const std::string run = "attest run pr --filter 'name in [\"plain_decodes\", \"packed_memory\"]'";
  expect_status(0, run + lane("latent_only"));
  EXPECT_GE(compared("serving_steps"), 25);
  EXPECT_EQ(compared("value_sizes"), compared("serving_steps"));
}

TEST_F(Serving, ALaneThatCompilesGetsItsDenseCasesInAFewModels) {
  write("built.py", "from serving import paged\npaged.compiles = True\n");
  expect_status(0, "attest run smoke --backend python:built.py:paged");
  std::set<std::tuple<int64_t, int64_t, int64_t>> models;
  for (const Result& result : report().results) {
    const Case c = parse_case_id(result.case_id);
    if (result.outcome == pass) models.insert({c.head_dim, c.q_heads, c.page_size});
  }
  EXPECT_EQ(models, (decltype(models){{128, 4, 16}, {256, 2, 16}}));
}

TEST_F(Serving, AParameterThatAttestCannotGiveIsNamed) {
  EXPECT_TRUE(
      mentions(expect_status(3, "attest run sdpa" + lane("needs_a_workspace")), {"'workspace' has no default"}));
}

TEST_F(Serving, TheScriptOfAnEngineNeedsOnlyThatLibrary) {
  shell("mkdir -p sageattention-9.0.dist-info");
  write("sageattention-9.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: sageattention\nVersion: 9.0\n");
  write("sageattention.py", "def sageattn(q, k, v, tensor_layout, is_causal, sm_scale): return v\n");
  const std::string on_cpu = "TRITON_INTERPRET=1 ";
  expect_status(1, on_cpu + "attest repro sdpa:dtype=f16 --backend sageattention --export script.py");
  EXPECT_TRUE(mentions(expect_status(1, on_cpu + "python3 script.py"), {"elements are wrong", "FAILED"}));
}

TEST_F(Serving, AnEngineWithAnotherSignatureIsAbsentAndSaysWhy) {
  shell("mkdir -p vllm/v1/attention/ops vllm-9.0.dist-info");
  write("vllm-9.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: vllm\nVersion: 9.0\n");
  write("vllm/v1/attention/ops/triton_unified_attention.py", "def unified_attention(q, k, v, plan): pass\n");
  write("vllm/v1/kv_cache_interface.py", "KVQuantMode = None\n");
  EXPECT_TRUE(mentions(expect_status(3, "attest run sdpa --backend vllm-triton"),
                       {"unified_attention of vllm 9.0 has a signature that attest does not know"}));
}

}  // namespace
}  // namespace attest
