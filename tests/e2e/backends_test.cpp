#include "support/live_bug.h"
#include "support/sandbox.h"
#include "system/scratch.h"

namespace attest {
namespace {

using enum Outcome;
using Backend = Sandbox;

class HeavyBackend : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    if (!runs_heavy_tests()) GTEST_SKIP() << "run by `tools/dev test --full`";
  }
};

// With nothing that an activated toolchain would set.
const std::string bare = "env -i PATH=/usr/bin:/bin \"$(command -v attest)\" run ";

std::string simulated_gpu() {
  return " --backend sim=exec:" + shell_quoted(shell_quoted(build_path("tests/simulated_gpu").string()));
}

TEST_F(HeavyBackend, GgmlIsGreenOnPrWhichFindsItsLiveBugs) {
  if (!is_installed("ggml")) GTEST_SKIP() << "not installed";
  expect_status(0, bare + "pr --backend ggml-cpu");
  const std::string tail =
      "mask == none and causal == none and q_len == 64 and dtype == f32 and softcap == 2 and kv_len == ";
  expect_found(report(), {"ggml-cpu", tail + "65", tail + "64", mismatch});
  const std::string flat = "inputs == flat and q_len == 1 and kv_len >= 4096 and dtype == ";
  expect_found(report(), {"ggml-cpu", flat + "f16", flat + "f32", mismatch});
}

// lavapipe compiles a shader for each head size and kind of call, so one size must do.
TEST_F(HeavyBackend, GgmlsVulkanBackendPassesSmokeAtOneHeadSize) {
  if (!is_installed("ggml_vulkan")) GTEST_SKIP() << "not installed";
  expect_status(0, bare + "smoke --backend ggml-vulkan --supports 'head_dim == 32 and v_head_dim == 32'");
  EXPECT_GT(std::ranges::count(outcomes(), pass), 80);
}

TEST_F(HeavyBackend, TheFrameworksThatCompileLittleAreGreenOnPr) {
  if (!is_installed("frameworks")) GTEST_SKIP() << "not installed";
  for (const std::string lane : {"mlx", "openvino", "transformers-eager", "transformers-sdpa", "transformers-flex"}) {
    expect_status(0, bare + "pr --backend " + lane);
    EXPECT_GT(std::ranges::count(outcomes(), pass), 1000) << lane;
  }
}

// JAX compiles each case, so `pr` goes in shards that fit a test's time limit.
class JaxShard : public HeavyBackend, public testing::WithParamInterface<int> {};

TEST_P(JaxShard, IsGreenOnPr) {
  if (!is_installed("frameworks")) GTEST_SKIP() << "not installed";
  expect_status(0, bare + formatted("pr --backend jax --backend jax-pallas --shard {}/12", GetParam()));
  for (const std::string lane : {"jax", "jax-pallas"}) {
    const auto has_passed = [&](const Result& result) { return result.lane == lane && result.outcome == pass; };
    EXPECT_GT(std::ranges::count_if(report().results, has_passed), 70) << lane;
  }
}

INSTANTIATE_TEST_SUITE_P(Heavy, JaxShard, testing::Range(1, 13));

TEST_F(Backend, GgmlTakesAThreadCountOfOne) {
  if (!is_installed("ggml")) GTEST_SKIP() << "not installed";
  write("one.yaml", "version: 1\nnumerics: {threads: 1}\n");
  expect_status(0, "attest run sdpa --backend ggml-cpu --profile ./one.yaml");
  EXPECT_EQ(report().lanes[0].facts.numerics.at("threads"), "1");
}

TEST_F(HeavyBackend, OnnxRuntimeIsGreenOnPrAndSaysWhetherItsKernelRan) {
  if (!is_installed("onnxruntime")) GTEST_SKIP() << "not installed";
  expect_status(0, bare + "pr --backend onnxruntime-cpu");
  const Report ran = report();
  EXPECT_EQ(ran.find("sdpa", "onnxruntime-cpu")->kernel, "attention");
  EXPECT_EQ(ran.find("sdpa:dtype=f64,kv_heads=2,kv_len=9,q_heads=4,q_len=5", "onnxruntime-cpu")->kernel, "expansion");
  const std::string rows = "mask_pattern == rows and inputs == census and kv_len >= 300 and mask_fill == ";
  expect_found(ran, {"onnxruntime-cpu", rows + "min", "mask_pattern == rows and mask_fill == \"-inf\" and dtype == f32",
                     mismatch});
}

TEST_F(HeavyBackend, OpenVinoIsGreenOnPrWhichFindsItsReadsBehindTheWindow) {
  if (!is_installed("serving_cpu")) GTEST_SKIP() << "not installed";
  expect_status(0, bare + "pr --backend openvino-paged");
  EXPECT_GE(report().lanes[0].triggers.at("serving_steps"), 300);
  expect_found(report(), {"openvino-paged", "freed_pages and unused == nan and kv_len > 200",
                          "freed_pages and unused == bait", nonfinite});
}

TEST_F(HeavyBackend, OnnxRuntimesGroupedAttentionIsGreenOnPr) {
  if (!is_installed("serving_cpu")) GTEST_SKIP() << "not installed";
  expect_status(0, bare + "pr --backend onnxruntime-gqa");
  EXPECT_GE(report().lanes[0].triggers.at("serving_steps"), 300);
  EXPECT_GE(report().lanes[0].triggers.at("quantised_caches"), 100);
}

// The interpreter takes a second for a short step, and minutes for a long one.
TEST_F(HeavyBackend, VllmsTritonKernelIsGreenOnShortStepsUnderTheInterpreter) {
  if (std::getenv("ATTEST_VLLM_PYTHON") == nullptr) GTEST_SKIP() << "not installed";
  expect_status(0,
                "TRITON_INTERPRET=1 attest run pr --backend vllm-triton --python \"$ATTEST_VLLM_PYTHON\" "
                "--filter 'seqs != \"\" and kv_len <= 300 and batch <= 3 and q_heads <= 4'");
  EXPECT_GE(report().lanes[0].triggers.at("serving_steps"), 300);
}

TEST_F(HeavyBackend, ExecuTorchIsGreenOnPrWithItsOwnPython) {
  if (!is_installed("executorch_cpu")) GTEST_SKIP() << "not installed";
  expect_status(0, bare + "pr --backend executorch-cpu");
  const Report ran = report();
  const Result& prefill = *std::ranges::find(ran.results, "llama1b_prefill", &Result::name);
  EXPECT_EQ(prefill.outcome, pass);
  EXPECT_EQ(prefill.kernel, "sdpa_with_kv_cache");
}

TEST_F(HeavyBackend, CompiledLanesFindTheirCompilerAndDoNotTimeOutOnIt) {
  const ScratchFolder cache;  // Inductor cannot compile in a folder with a space, as the sandbox has.
  expect_status(0, "env -i PATH=/usr/bin:/bin TORCHINDUCTOR_CACHE_DIR=" + shell_quoted(cache.path().string()) +
                       " \"$(command -v attest)\" run "
                       "sdpa:dtype=bf16,mask=bool sdpa:backward=true --timeout 5 --jobs 1 "
                       "--backend torch-inductor --backend torch-aoti --backend torch-flex");
  EXPECT_EQ(outcomes(), (std::vector{pass, pass, pass, pass, unsupported, unsupported}));
}

TEST_F(Backend, TheNativeKernelPassesOnASimulatedGpuWithNoLockstep) {
  const std::string part = runs_heavy_tests() ? " --shard 1/2" : " --shard 1/12";
  expect_status(0, "attest run pr --expectations none --filter 'batch * q_heads * q_len * kv_len * head_dim < 500000'" +
                       part + simulated_gpu());
  const Report ran = report();
  for (const char* feature : {"backward=true", "sdpa_with_kv_cache", "mask=", "kv_heads=", "dtype=bf16", "_layout="}) {
    EXPECT_TRUE(std::ranges::any_of(ran.results, [&](const Result& r) {
      return r.compared && contains(r.case_id, feature);
    })) << feature;
  }
}

TEST_F(Backend, OneThatIsNotInstalledSaysHowToGetIt) {
  EXPECT_TRUE(mentions(expect_status(3, "attest run --backend executorch-cpu --python ./none"),
                       {"To get executorch-cpu: In a checkout, run `tools/dev build executorch-cpu`"}));
}

TEST_F(Backend, HipKernelsCompileForFourArches) {
  if (!is_installed("hip")) GTEST_SKIP() << "not installed";
  for (const std::string arch : {"gfx90a", "gfx942", "gfx1100", "gfx1201"}) {
    expect_status(0, shell_quoted(build_path("libexec/attest/attest-hip").string()) + " --compile " + arch + " > code");
    const std::string code = read_bytes(folder / "code");
    EXPECT_TRUE(code.starts_with("\177ELF"));
    for (const std::string& text : Strings{"amdgcn-amd-amdhsa--" + arch, "append_tokens.kd", "attend.kd",
                                           "differentiate_queries.kd", "differentiate_keys.kd"})
      EXPECT_TRUE(contains(code, text)) << text;
  }
}

TEST_F(Backend, HipExits3WithoutItsGpu) {
  if (!is_installed("hip")) GTEST_SKIP() << "not installed";
  EXPECT_TRUE(mentions(expect_status(3, "HIP_VISIBLE_DEVICES= attest run --backend hip"),
                       {"hip is absent: no usable GPU: hipErrorNoDevice"}));
}

TEST_F(Backend, TheLibTorchWorkerLinksWithHipAndIsAbsentWithoutItsGpu) {
  const Path worker = build_path("tests/torch_with_hip");
  if (!exists(worker)) GTEST_SKIP() << "it needs HIP and LibTorch";
  const std::string lane = shell_quoted("exec:" + shell_command(worker.string(), {"torch-rocm-flash"}));
  EXPECT_TRUE(mentions(expect_status(3, "attest run sdpa --backend " + lane), {"is absent: no usable GPU at cuda:0"}));
}

TEST_F(Backend, NativeLanesExit3WithoutTheirGpu) {
  EXPECT_TRUE(mentions(expect_status(3, "CUDA_VISIBLE_DEVICES= attest run --backend cuda"), {"cuda is absent"}));
  EXPECT_TRUE(
      mentions(expect_status(3, "CUDA_VISIBLE_DEVICES= attest run --backend executorch-triton --backend torch-varlen"),
               {"executorch-triton is absent: no GPU 0", "torch-varlen is absent: no GPU 0"}));
}

TEST_F(HeavyBackend, TheInstalledSdkBuildsAWorkerAndAGoogleTestSuiteOutOfTree) {
  expect_status(0, "cmake --install " + shell_quoted(build_path("").string()) +
                       " --prefix installed && mv installed moved && "
                       "cp -r $SOURCE/examples/native_kernel mine && test $(cat mine/* | wc -l) -lt 50 && "
                       "cmake -S mine -B out -G Ninja -DCMAKE_PREFIX_PATH=\"$PWD/moved;$CONDA_PREFIX\" "
                       "-DCMAKE_CXX_FLAGS=-O1 && cmake --build out");
  EXPECT_TRUE(mentions(
      expect_status(0, "moved/bin/attest run smoke --filter 'q_len < 64' --backend exec:out/my_worker"), {" passed"}));
  EXPECT_EQ(std::ranges::count(outcomes(), pass), std::ssize(outcomes()));
  const std::string tests = "out/my_tests --gtest_filter='*kv_len_33_q_len_7:*Compares*'";
  EXPECT_TRUE(mentions(expect_status(0, tests), {"[  PASSED  ] 10 tests"}));
  EXPECT_TRUE(
      mentions(expect_status(0, "GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1 " + tests), {"[  PASSED  ] 5 tests"}));

  write("expectations/r.yaml", "version: 1\nrequire: {id: gradients, when: backward}\n");
  const std::string unmet = "'gradients' (expectations/r.yaml:2) requires 1";
  EXPECT_TRUE(mentions(expect_status(1, "out/my_tests"), {unmet, "1 FAILED TEST"}));
  EXPECT_TRUE(mentions(expect_status(1, "out/my_tests --gtest_filter='*LosesNoCoverage'"), {unmet}));
  EXPECT_TRUE(
      mentions(expect_status(0, tests + ":'*LosesNoCoverage' && rm -r expectations"), {"the filter leaves out"}));

  expect_status(0, "sed -i 's/j < a.kv_len/j + 1 < a.kv_len/' mine/kernel.h && cmake --build out --target my_tests");
  EXPECT_TRUE(mentions(expect_status(1, tests),
                       {"diagnosis: last key ignored", "[  FAILED  ] MyKernel.sdpa_kv_len_33_q_len_7"}));
  expect_status(0, "sed -i 's/head_dim > 256/head_dim > 0/' mine/kernel.h && cmake --build out --target my_tests");
  EXPECT_TRUE(mentions(expect_status(1, tests), {"[  SKIPPED ] 9 tests", "no case was compared"}));
}

}  // namespace
}  // namespace attest
