#include "triage/investigation.h"

#include <random>

#include "support/checks.h"

namespace attest {
namespace {

// NOLINTBEGIN(bugprone-random-generator-seed): tests must repeat.

Investigation investigated(const FailsWith& fails, size_t predecessors) {
  Investigation found;
  investigate({.alone = [&] { return std::vector<bool>{fails({})}; }, .after = fails, .predecessors = predecessors},
              found);
  return found;
}

TEST(Investigation, FindsAnyTwoPollutersAmongAThousandWithinSixtyReplays) {
  std::mt19937 random(1);
  int most = 0;
  for (int trial = 0; trial < 300; ++trial) {
    Subset polluters;
    std::ranges::sample(all_below(999), std::back_inserter(polluters), 2, random);
    const Investigation found =
        investigated([&](const Subset& subset) { return std::ranges::includes(subset, polluters); }, 999);
    ASSERT_EQ(found.polluters, polluters);
    most = std::max(most, found.record.replays);
  }
  std::printf("at most %d replays\n", most);
  EXPECT_LE(most, 60);
}

TEST(Investigation, ASequenceNeedsEveryMemberEvenIfSomeCasesCleanUp) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<int> effects(40);
    for (int& effect : effects) effect = std::uniform_int_distribution(-2, 3)(random) / 2;
    const FailsWith fails = [&](const Subset& subset) {
      int state = 0;
      for (const size_t i : subset) state = effects[i] < 0 ? 0 : state + effects[i];
      return state >= 2;
    };
    if (!fails(all_below(40))) continue;
    const Investigation found = investigated(fails, 40);
    ASSERT_TRUE(fails(found.polluters));
    for (const size_t member : found.polluters) {
      Subset fewer = found.polluters;
      std::erase(fewer, member);
      ASSERT_FALSE(fails(fewer));
    }
  }
}

// The hardest kind of chance: calls within one process all go the same way.
TEST(Investigation, AFaultThatStrikesOneProcessInFiveIsHardlyEverMistaken) {
  std::mt19937 random(3);
  std::map<Cause, int> causes;
  for (int trial = 0; trial < 10'000; ++trial)
    ++causes[*investigated([&](const Subset&) { return random() % 5 == 0; }, 200).cause];
  std::printf("%d deterministic, %d order-dependent\n", causes[Cause::deterministic], causes[Cause::order_dependent]);
  EXPECT_LE(causes[Cause::order_dependent], 5);
  EXPECT_LE(causes[Cause::deterministic], 110);
}

// NOLINTEND(bugprone-random-generator-seed)

}  // namespace
}  // namespace attest
