#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;

using Binding = Sandbox;

const std::string both_cases = "attest run pr --filter 'name in [\"llama1b_prefill\", \"equal_output_shapes\"]' ";

TEST_F(Binding, PickingAnOutputByCountOrByShapeIsAHarnessFault) {
  expect_status(0, both_cases + "--backend 'exec:python3 binding_worker.py by_name'");
  EXPECT_TRUE(mentions(expect_status(1, both_cases + "--backend 'exec:python3 binding_worker.py by_count'"),
                       {"Harness fault, not the kernel's", "out has the values of k_cache"}));
  EXPECT_EQ(outcomes(), std::vector(2, mismatch));
  expect_status(1, both_cases + "--backend 'exec:python3 binding_worker.py by_shape'");
  EXPECT_EQ(outcomes(), (std::vector{pass, mismatch}));
}

TEST_F(Binding, SwappedOutputsAreDiagnosed) {
  for (const std::string mode : {"swapped", "swapped_flat"}) {
    expect_status(1, both_cases + "--backend 'exec:python3 binding_worker.py " + mode + "'");
    for (const Result& result : report().results) {
      EXPECT_TRUE(mentions(result.diagnosis.text, {"the outputs k_cache and out are swapped"})) << mode;
      EXPECT_EQ(result.fault(), Fault::harness);
    }
  }
}

TEST_F(Binding, AnOutputThatRightlyEqualsACacheIsNoMixUp) {
  expect_status(0,
                "attest run sdpa_with_kv_cache:cache_len=1,q_len=1 --backend 'exec:python3 binding_worker.py by_name'");
}

TEST_F(Binding, SwappedGradientsAreDiagnosed) {
  write("swap.py",
        "import torch\n"
        "class Swap(torch.autograd.Function):\n"
        "    forward = staticmethod(lambda _, k, v: (k.clone(), v.clone()))\n"
        "    backward = staticmethod(lambda _, dk, dv: (dv, dk))\n"
        "def sdpa(q, k, v):\n"
        "    return torch.nn.functional.scaled_dot_product_attention(q, *Swap.apply(k, v))\n");
  EXPECT_TRUE(mentions(expect_status(1, "attest run sdpa:backward=true --backend python:swap.py:sdpa"),
                       {"dk and dv are swapped"}));
}

}  // namespace
}  // namespace attest
