#include "report/status.h"

#include "support/checks.h"

namespace attest {
namespace {

using enum Outcome;
using enum Verdict;

TEST(ExitStatus, TakesTheFirstThatApplies) {
  const auto status = [](std::vector<Result> results, int shards = 1) {
    for (Result& result : results) result.lane = "a";
    return exit_status({{.shard_count = shards}, {{"a"}}, results});
  };
  const Result passed{.outcome = pass, .verdict = ok, .compared = true}, refused{.outcome = unsupported, .verdict = ok};
  const Result failed{.outcome = crash, .verdict = new_failure},
      surprise{.outcome = pass, .verdict = unexpected_pass, .compared = true};
  EXPECT_EQ(status({passed, refused}), 0);
  EXPECT_EQ(status({failed, Result()}), 1);
  EXPECT_EQ(status({surprise, Result()}), 3);
  EXPECT_EQ(status({surprise}), 1);
  EXPECT_EQ(status({refused}), 3);
  EXPECT_EQ(status({refused}, 2), 0);
}

}  // namespace
}  // namespace attest
