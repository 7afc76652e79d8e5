#include "support/sandbox.h"

namespace attest {
namespace {

using enum Outcome;

class Arrays : public Sandbox {
 protected:
  static std::string frameworks() { return shell_quoted(build_path("deps/frameworks/bin/python").string()); }
  static bool has_frameworks() { return runs_heavy_tests() && is_installed("frameworks"); }
};

TEST_F(Arrays, AFunctionPassesSmokeWithOnlyNumPyInstalled) {
  expect_status(0,
                "python3 -m venv --without-pip venv && "
                "ln -s \"$(python3 -c 'import numpy; print(numpy.__path__[0])')\" venv/lib/python3.*/site-packages");
  const std::string run = "attest run smoke --python venv/bin/python --backend python:arrays.py:on_numpy";
  EXPECT_TRUE(mentions(expect_status(3, run), {"cannot import torch", "--arrays"}));
  expect_status(0, run + " --arrays numpy");
  EXPECT_GT(std::ranges::count(outcomes(), pass), 60);
  EXPECT_TRUE(mentions(expect_status(3, run + " --arrays jax"), {"cannot import jax"}));
  EXPECT_TRUE(mentions(expect_status(2, run + " --arrays nunpy"), {"--arrays", "'numpy'"}));
}

TEST_F(Arrays, AWrongChoiceNamesItsFlagAndAWrongKernelDoesNot) {
  const std::string run = "attest run smoke --backend python:arrays.py:";
  EXPECT_TRUE(mentions(expect_status(2, run + "on_numpy"), {"with --arrays numpy\n"}));
  EXPECT_TRUE(mentions(expect_status(2, run + "on_numpy --arrays numpy --axes bshd"), {"with --axes bhsd\n"}));
  EXPECT_TRUE(mentions(expect_status(2, run + "tokens_first"), {"with --arrays numpy --axes bshd\n"}));
  expect_status(0, run + "tokens_first --arrays numpy --axes bshd");
  write("zero.py", "def f(q, k, v): return q * 0\n");
  expect_status(1, "attest run smoke --arrays numpy --backend python:zero.py:f");
}

TEST_F(Arrays, TokensMayComeFirstInTorchToo) {
  write("bshd.py",
        "from torch.nn.functional import scaled_dot_product_attention as sdpa\n"
        "def f(q, k, v, **more): return sdpa(*(x.transpose(1, 2) for x in (q, k, v)), **more).transpose(1, 2)\n"
        "f.axes = 'bshd'\n");
  expect_status(0,
                "attest run sdpa:backward=true,batch=2,kv_heads=2,kv_len=9,mask=float,q_heads=4 sdpa:k_layout=sliced "
                "sdpa_with_kv_cache:cache_len=40,steps=5+1+3 --backend python:bshd.py:f");
  EXPECT_EQ(outcomes(), (std::vector{pass, pass, pass}));
}

TEST_F(Arrays, NumPyMeetsTheRealMemory) {
  const std::string run = "attest run --arrays numpy --backend python:arrays.py:";
  expect_status(1, run + "assumes_dense sdpa sdpa:k_layout=bshd");
  EXPECT_EQ(outcomes(), (std::vector{pass, mismatch}));
  expect_status(1, run + "scales_in_place sdpa");
  EXPECT_EQ(outcomes(), std::vector{corruption});
  expect_status(1, "attest repro sdpa --arrays numpy --backend python:arrays.py:scales_in_place --export repro.py");
  EXPECT_TRUE(mentions(expect_status(1, "python3 repro.py"), {"an input was changed"}));
  expect_status(0, run + "packed sdpa:seqs=3/9+1/20,spare_rows=2,unused=nan sdpa:backward=true");
  EXPECT_EQ(outcomes(), (std::vector{pass, unsupported}));
}

TEST_F(Arrays, AFailureRerunsAndExportsWithItsLibrary) {
  const std::string output =
      expect_status(1, "WRONG_AT=7 attest run sdpa:kv_len=7 --arrays numpy --backend python:arrays.py:on_numpy");
  expect_status(1, "WRONG_AT=7 " + line_after(output, "rerun: ") + " --export repro.py");
  EXPECT_FALSE(contains(read("repro.py"), "import torch"));
  EXPECT_TRUE(mentions(expect_status(1, "WRONG_AT=7 python3 repro.py"), {"elements are wrong", "numpy"}));
  expect_status(0, "python3 repro.py");
  EXPECT_TRUE(mentions(expect_status(1, "WRONG_AT=7 attest triage attest-out"), {"deterministic"}));
}

TEST_F(Arrays, JaxAndMlxGiveTheirOwnGradients) {
  if (!has_frameworks()) GTEST_SKIP() << "run by `tools/dev test --full`";
  for (const std::string library : {"jax", "mlx"}) {
    const std::string lane =
        " --python " + frameworks() + " --arrays " + library + " --backend python:arrays.py:on_" + library;
    const std::string cases = " sdpa:dtype=bf16,k_layout=sliced sdpa:backward=true";
    expect_status(0, "attest run" + cases + lane);
    EXPECT_EQ(outcomes(), (std::vector{pass, pass}));
    EXPECT_TRUE(mentions(expect_status(1, "NO_DK=1 attest run" + cases + lane), {"dk: "}));
    expect_status(1, "NO_DK=1 attest repro sdpa:backward=true --export repro.py" + lane);
    EXPECT_TRUE(mentions(expect_status(1, "NO_DK=1 " + frameworks() + " repro.py"), {"dk: "}));
    expect_status(0, frameworks() + " repro.py");
  }
  write("w.py",
        "from arrays import on_mlx\ndef f(q, k, v):\n    out = on_mlx(q, k, v)\n    q[...] = 0\n    return out\n");
  expect_status(1, "attest run sdpa --arrays mlx --backend python:w.py:f --python " + frameworks());
  EXPECT_EQ(outcomes(), std::vector{corruption});
}

}  // namespace
}  // namespace attest
