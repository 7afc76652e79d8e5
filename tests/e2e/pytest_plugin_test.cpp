#include "support/sandbox.h"

namespace attest {
namespace {

class PytestPlugin : public Sandbox {
 protected:
  void SetUp() override {
    Sandbox::SetUp();
    expect_status(0, R"(cp "$SOURCE"/tests/suites/kernel_tests/*.* .)");
  }

  std::string pytest(int status, const std::string& arguments) const {
    return expect_status(
        status, R"(ATTEST_PROGRAM=attest PYTHONPATH="$SOURCE/packaging/python" pytest -p attest.pytest_plugin -ra )" +
                    arguments);
  }
};

TEST_F(PytestPlugin, EachCaseIsATestAndACrashFailsOne) {
  EXPECT_TRUE(mentions(pytest(1, "test_kernel.py"),
                       {"1 failed, 4 passed, 1 skipped, 1 xfailed", "SIGSEGV", "seven-keys: KERN-1", "attn_mask"}));
  expect_status(
      1, "PYTHONPATH=\"$SOURCE/packaging/python\" " + line_after(pytest(1, "test_kernel.py -k kv_len:9"), "rerun: "));
}

TEST_F(PytestPlugin, OnlySelectedCasesRun) {
  EXPECT_TRUE(mentions(pytest(0, "test_kernel.py -k 'lengths and not [kv_len:9]'"), {"3 passed", "1 xfailed"}));
  EXPECT_EQ(report("attest-out/test_kernel.test_attention").results.size(), 4);
}

TEST_F(PytestPlugin, NamesakesInTwoPackagesKeepTheirOwnReports) {
  expect_status(0, "for p in a b; do mkdir $p && touch $p/__init__.py && cp test_kernel.py *.yaml $p; done");
  pytest(0, "a b -k kv_len:6");
  for (const std::string package : {"a", "b"})
    EXPECT_EQ(outcomes("attest-out/" + package + ".test_kernel.test_attention"), std::vector{Outcome::pass});
}

TEST_F(PytestPlugin, AFunctionThatComparesNothingIsNotGreen) {
  write("test_none.py",
        "import attest\ndef f(q, k, v): raise NotImplementedError\ntest_f = attest.tests(f, 'cases.yaml')\n");
  EXPECT_TRUE(mentions(pytest(1, "test_none.py"), {"no case was compared"}));
  write("test_typo.py", "import attest\ntest_f = attest.tests(print, 'smoke', devise='cuda')\n");
  EXPECT_TRUE(mentions(pytest(2, "test_typo.py"), {"--devise", "--device"}));
}

}  // namespace
}  // namespace attest
