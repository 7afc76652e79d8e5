#include "base/format.h"
#include "support/sandbox.h"

namespace attest {
namespace {

class Installed : public Sandbox {
 protected:
  const std::string as_user =
      R"(env -u CXX -u CC -u CONDA_PREFIX -u CMAKE_PREFIX_PATH -u CXXFLAGS -u LDFLAGS PATH="$ATTEST_USER_PATH" )";

  // It borrows the toolchain's torch.
  void make_environment() const {
    expect_status(0, R"(cp "$SOURCE/examples/my_kernel.py" . && python3 -m venv --system-site-packages venv && )"
                     R"(ln -s "$CONDA_PREFIX"/lib/python3.1?/site-packages/torch venv/lib/python*/site-packages)");
  }

  // With nothing of the checkout or the toolchain on PATH.
  void expect_to_work(const std::string& attest, const std::string& flags = "") const {
    const std::string bare = "env -i PATH=/usr/bin:/bin " + attest;
    EXPECT_TRUE(mentions(
        expect_status(
            0, formatted("{} run smoke --backend python:my_kernel.py:sdpa --backend torch-cpu-flash --dashboard {}",
                         bare, flags)),
        {"OK: 544 of 696 results compared on 2 lanes", "Dashboard: file://"}));
    EXPECT_TRUE(mentions(
        expect_status(0,
                      formatted("{} repro sdpa:causal=top_left,scale=-0.3 --backend torch-cpu-flash {}", bare, flags)),
        {"cpu-flash-causal-scale"}));
    expect_status(0, formatted("{0} audit && {0} init team && {0} completion bash", bare));
  }
};

TEST_F(Installed, WithoutTheLibTorchWorkerTheTorchLanesGiveItsResults) {
  if (!exists(build_path("libexec/attest/attest-torch"))) GTEST_SKIP() << "the LibTorch worker is not built";
  const std::string run =
      formatted(" run pr {} --backend torch-cpu-math --backend torch-cpu-flash --backend torch-cpu-auto --out ",
                runs_heavy_tests() ? "" : "--shard 1/8");
  expect_status(0, "mkdir -p bare/bin && cp \"$(command -v attest)\" bare/bin && ln -s " +
                       shell_quoted(build_path("share").string()) + " bare");
  expect_status(0, "attest" + run + "native && bare/bin/attest" + run + "python");
  const Report native = report("native"), python = report("python");
  EXPECT_TRUE(python.lanes.at(0).facts.versions.contains("python"));
  ASSERT_EQ(python.results.size(), native.results.size());
  for (size_t i = 0; i < native.results.size(); ++i) {
    const Result &a = native.results[i], &b = python.results[i];
    EXPECT_EQ(a.outcome, b.outcome) << a.case_id << " on " << a.lane << ": " << b.message;
    EXPECT_TRUE(!a.compared || a.kernel == b.kernel) << a.case_id << " on " << a.lane;
  }
  EXPECT_TRUE(mentions(expect_status(3, "bare/bin/attest run --backend torch-cuda-flash"), {"was built without cuda"}));
}

TEST_F(Installed, TheWheelAndAMovedArchiveWork) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "takes minutes; run by `tools/dev test --full`";
  make_environment();
  expect_status(0, as_user + R"(PYTHON="$PWD/venv/bin/python" "$SOURCE/tools/package" dist)");
  expect_status(0, "venv/bin/pip install --no-index dist/*.whl");
  expect_to_work("venv/bin/attest");
  expect_status(0, R"(venv/bin/pip install pytest-xdist && cp -r "$SOURCE/tests/suites/kernel_tests" .)");
  EXPECT_TRUE(mentions(expect_status(1, "env -i PATH=/usr/bin:/bin venv/bin/python -m pytest -n 2 kernel_tests"),
                       {"2 workers", "1 failed, 4 passed, 1 skipped, 1 xfailed", "SIGSEGV"}));
  expect_status(0, "tar xf dist/*.tar.gz && mv attest-*-linux-* 'moved é' && ln -s 'moved é/bin/attest' linked");
  expect_to_work("./linked", "--python \"$(command -v python3)\"");
  expect_status(1, R"(grep -rlF -e "$SOURCE" -e "$ATTEST_CACHE" 'moved é')");
}

TEST_F(Installed, TheLastCommitInstallsFromAGitUrl) {
  if (!runs_heavy_tests()) GTEST_SKIP() << "takes minutes; run by `tools/dev test --full`";
  make_environment();
  expect_status(0, as_user + R"(venv/bin/pip install "git+file://$SOURCE")");
  expect_to_work("venv/bin/attest");
}

}  // namespace
}  // namespace attest
