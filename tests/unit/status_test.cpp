#include "results/status.h"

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
  const Judgement compared{.outcome = pass, .compared = true};
  const Result passed = joined_result(compared, Ruling{ok}),
               surprise = joined_result(compared, Ruling{unexpected_pass});
  const Result refused = joined_result(Judgement{unsupported}, Ruling{ok}),
               failed = joined_result(Judgement{crash}, Ruling{new_failure});
  EXPECT_EQ(status({passed, refused}), 0);
  EXPECT_EQ(status({failed, Result()}), 1);
  EXPECT_EQ(status({surprise, Result()}), 3);
  EXPECT_EQ(status({surprise}), 1);
  EXPECT_EQ(status({refused}), 3);
  EXPECT_EQ(status({refused}, 2), 0);
}

TEST(ExitStatus, ALaneThatCorruptsEveryCaseIsNoFaultOfTheInfrastructureButIsNeverGreen) {
  const auto report_of = [](Verdict verdict) {
    Result result = joined_result(Judgement{corruption}, Ruling{verdict});
    result.lane = "a";
    return Report{{}, {{"a"}}, {result}};
  };
  EXPECT_TRUE(infrastructure_problems(report_of(new_failure)).empty());
  EXPECT_EQ(exit_status(report_of(known)), 3);
}

}  // namespace
}  // namespace attest
