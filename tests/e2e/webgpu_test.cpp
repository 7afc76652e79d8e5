#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;

class WebGpu : public Sandbox, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    if (GetParam() == "dawn" && !runs_heavy_tests()) GTEST_SKIP() << "run by `tools/dev test --full`";
    if (!is_installed("webgpu_" + GetParam())) GTEST_SKIP() << "not installed";
  }

  std::string run(const std::string& arguments) const {
    return "attest run --backend webgpu-" + GetParam() + " " + arguments;
  }
};

INSTANTIATE_TEST_SUITE_P(On, WebGpu, testing::Values("wgpu", "dawn"), [](const auto& test) { return test.param; });

TEST_P(WebGpu, PassesSmokeWithNoEnvironment) {
  expect_status(0, "env -i \"$(command -v attest)\" run --backend webgpu-" + GetParam());
  EXPECT_EQ(std::ranges::count(outcomes(), pass), 348);
}

TEST_P(WebGpu, PassesPr) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "run by `tools/dev test --full`";
  expect_status(0, run("pr --expectations none"));
}

// The worker lists all three outputs, and a native call has no "composed" route: so both caches were checked.
TEST_P(WebGpu, ChecksAllThreeOutputsWhenTheyHaveOneSizeOrOneShape) {
  expect_status(0, run("pr --filter 'name in [\"llama1b_prefill\", \"equal_output_shapes\"]'"));
  ASSERT_EQ(outcomes(), std::vector(2, pass));
  for (const Result& result : report().results) {
    EXPECT_TRUE(result.compared);
    EXPECT_EQ(result.route, Strings());
  }
}

TEST_P(WebGpu, SpreadsRowsBeyondTheWorkgroupLimitAndRefusesBuffersBeyondTheirs) {
  expect_status(0, run("sdpa:batch=33000,head_dim=2,kv_len=2,q_len=1 sdpa:checked_rows=1,kv_len=270000,q_len=1"));
  EXPECT_EQ(outcomes(), (std::vector{pass, unsupported}));
  EXPECT_TRUE(mentions(report().results[1].message, {"limit of 134217728 bytes"}));
}

TEST_P(WebGpu, ALostDeviceCostsOneCase) {
  const std::string preload =
      GetParam() == "dawn" ? "NODE_OPTIONS=--import=./lose_device.mjs " : "LD_PRELOAD=./lose.so ";
  if (GetParam() == "wgpu")
    expect_status(0, "gcc -shared -fPIC lose_device.c -o lose.so -I " +
                         shell_quoted(build_path("deps/webgpu_wgpu/include").string()));
  expect_status(1, preload + run("sdpa:q_len=6 sdpa:q_len=7 sdpa:q_len=8 --jobs 1"));
  EXPECT_EQ(outcomes(), (std::vector{pass, error, pass}));
  EXPECT_TRUE(mentions(lowercase(report().results[1].message), {"lost"}));
}

TEST_P(WebGpu, IsAbsentWithoutADriver) {
  EXPECT_TRUE(mentions(expect_status(3, "VK_DRIVER_FILES=none.json " + run("")), {"WebGPU finds no"}));
}

}  // namespace
}  // namespace attest
