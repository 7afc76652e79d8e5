#include "history/trend.h"

#include "support/checks.h"

namespace attest {
namespace {

// F fails, . passes, ~ fails and passes within the run, and u is unsupported.
Trend trend(std::string_view nights) {
  Timeline timeline;
  for (const char night : nights) {
    timeline.push_back({.outcome = night == '.'   ? Outcome::pass
                                   : night == 'u' ? Outcome::unsupported
                                                  : Outcome::mismatch,
                        .cause = night == '~' ? std::optional(Cause::flaky) : std::nullopt});
  }
  return trend_of(timeline);
}

bool drifts(const std::vector<float>& shares) {
  Timeline timeline;
  for (const float share : shares) timeline.push_back({.share = share, .outcome = Outcome::pass});
  return trend_of(timeline).is_drifting();
}

TEST(Trend, ARegressionIsNotFlakyEvenIfItWasFixedOrCameBack) {
  for (const char* nights :
       {"....", "FFFF", "..FF", "..F..", "FFFF.....FFFF", "F.F..........", "F.FFFFFFFFFF", "~.........."})
    EXPECT_FALSE(trend(nights).flaky) << nights;
  for (const char* nights : {"F.F", ".F...F.", "FFFF.FFFF", "~", "..~...", "F.......F..............."})
    EXPECT_TRUE(trend(nights).flaky) << nights;
}

TEST(Trend, NightsThatComparedNothingAreNoFlips) {
  const Trend found = trend(".uFuuF");
  EXPECT_EQ(std::tuple(found.runs, found.flips, *found.failing_since, *found.last_pass), std::tuple(3, 1, 2, 0));
}

TEST(Trend, DriftIsALastingRiseThatMatters) {
  EXPECT_TRUE(drifts({0.2, 0.22, 0.25, 0.3, 0.36, 0.43}));
  EXPECT_TRUE(drifts({0.7, 0.7, 0.7, 0.8, 0.85, 0.9}));
  EXPECT_FALSE(drifts({0.2, 0.2, 0.2, 0.2, 0.2, 0.9}));
  EXPECT_FALSE(drifts({0.001, 0.001, 0.001, 0.01, 0.01, 0.01}));
}

}  // namespace
}  // namespace attest
