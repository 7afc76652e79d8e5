#include "history/trend.h"

#include "report/annotations.h"
#include "support/checks.h"
#include "text/date.h"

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

TEST(Timestamps, AreReadInAnyZone) {
  for (const char* text :
       {"2027-03-01T02:00:00Z", "2027-03-01 03:00:00.25+01:00", "2027-02-28T21:00-0500", "2027-03-01t02:00:00"})
    EXPECT_EQ(timestamp_of(parse_timestamp(text).value_or(0)), "2027-03-01T02:00:00Z") << text;
  for (const char* text : {"", "01/03/2027", "2027-03-01T25:00", "2027-03-01 soon"})
    EXPECT_FALSE(parse_timestamp(text)) << text;
}

TEST(Annotations, AreOneLineEachAndNoMoreThanGitHubShows) {
  EXPECT_EQ(workflow_commands({{false, "a,file=x::b", "50%\r\n::error::c"}}),
            "::warning title=attest%3A a%2Cfile=x%3A%3Ab::50%25\\x0d%0A::error::c\n");
  const Strings lines = split(trimmed(workflow_commands(std::vector<Annotation>(25, {true, "t", "m"}))), '\n');
  ASSERT_EQ(lines.size(), 10);
  EXPECT_TRUE(mentions(lines.back(), {"16 more"}));
}

}  // namespace
}  // namespace attest
