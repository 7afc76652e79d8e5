// A suite for `attest bisect`: Parity.Holds fails only after two earlier tests.
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

namespace {

std::string host_arch = "gfx950";
bool use_fallback = false;

const std::string& memoized_arch() {
  static const std::string arch = host_arch;
  return arch;
}

using Filler = testing::TestWithParam<int>;

TEST_P(Filler, Passes) { EXPECT_GE(GetParam(), 0); }

TEST(Arch, IsMocked) {
  host_arch = "gfx942";
  EXPECT_EQ(memoized_arch(), "gfx942");
  host_arch = "gfx950";
}

TEST(Arch, IsSkipped) { GTEST_SKIP() << "needs a GPU"; }
TEST(Arch, DISABLED_IsDisabled) { FAIL(); }

using Binding = testing::TestWithParam<int>;

TEST_P(Binding, IsChosen) {
  use_fallback |= GetParam() == 17;
  EXPECT_GE(GetParam(), 0);
}

using Parity = testing::TestWithParam<int>;

TEST_P(Parity, Holds) { EXPECT_FALSE(use_fallback && memoized_arch() != host_arch) << "<drift> & more"; }

TEST_P(Parity, Survives) {
  if (use_fallback && std::getenv("CRASH") != nullptr) std::abort();
  EXPECT_EQ(GetParam(), 0);
}

INSTANTIATE_TEST_SUITE_P(Many, Filler, testing::Range(0, 40));
INSTANTIATE_TEST_SUITE_P(Many, Binding, testing::Range(0, 40));
INSTANTIATE_TEST_SUITE_P(One, Parity, testing::Values(0));

}  // namespace
