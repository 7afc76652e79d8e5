#include "worker/gpu_traffic.h"

#include <gtest/gtest.h>

#include <future>

namespace attest {
namespace {

const std::string usual = "sdpa:batch=2,kv_len=9", misaligned = "sdpa:batch=2,k_layout=offset";

void teach(GpuTraffic& traffic) {
  for (int i = 0; i < 100; ++i) GpuTraffic::Passage(traffic, "flash", usual);
  GpuTraffic::Passage(traffic, "flash", misaligned).note_lost_context();
}

TEST(GpuTraffic, OnlyASettingThatOftenCostsAContextIsSuspected) {
  CallHistory history;
  for (int i = 0; i < 100; ++i) history.add(usual, 0.001, false);
  EXPECT_FALSE(history.foresees_a_loss(misaligned));
  history.add(misaligned, 5, true);
  EXPECT_TRUE(history.foresees_a_loss("sdpa:k_layout=offset,q_len=3"));
  EXPECT_FALSE(history.foresees_a_loss(usual));
  for (int i = 0; i < 4; ++i) history.add(misaligned, 0.001, false);
  EXPECT_FALSE(history.foresees_a_loss(misaligned));
}

TEST(GpuTraffic, ALaneIsSlowIfItsCallsAreAndNotForOneStop) {
  CallHistory stopped, planning;
  stopped.add(usual, 25, false);
  for (int i = 0; i < 20; ++i) planning.add(usual, 0.1, false);
  EXPECT_FALSE(stopped.is_slow());
  EXPECT_TRUE(planning.is_slow());
}

TEST(GpuTraffic, ASuspectedCallWaitsForOtherLanesButIsSuspectedOnlyOnItsOwn) {
  GpuTraffic traffic;
  teach(traffic);
  std::optional<GpuTraffic::Passage> other(std::in_place, traffic, "math", misaligned);
  EXPECT_FALSE(other->is_alone());
  auto suspected = std::async([&] { return GpuTraffic::Passage(traffic, "flash", misaligned).is_alone(); });
  EXPECT_EQ(suspected.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  other.reset();
  EXPECT_TRUE(suspected.get());
}

TEST(GpuTraffic, OthersWaitForASuspectedCallButNotForOneThatHangs) {
  GpuTraffic traffic(1);
  teach(traffic);
  const GpuTraffic::Passage hanging(traffic, "flash", misaligned);
  auto other = std::async([&] { return GpuTraffic::Passage(traffic, "math", usual).is_alone(); });
  EXPECT_EQ(other.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  EXPECT_FALSE(other.get());
}

}  // namespace
}  // namespace attest
