#include "worker/gpu_traffic.h"

#include <gtest/gtest.h>

#include <future>

namespace attest {
namespace {

const std::string usual = "sdpa:batch=2,kv_len=9", misaligned = "sdpa:batch=2,k_layout=offset";
constexpr std::chrono::milliseconds a_moment(20);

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
  EXPECT_EQ(suspected.wait_for(a_moment), std::future_status::timeout);
  other.reset();
  EXPECT_TRUE(suspected.get());
}

std::future<bool> call_later(GpuTraffic& traffic, const std::string& case_id) {
  return std::async(std::launch::async, [&] { return GpuTraffic::Passage(traffic, "flash", case_id).is_alone(); });
}

TEST(GpuTraffic, AnOverdueFaultLetsUsualCallsInButNoOtherSuspect) {
  GpuTraffic traffic({.for_a_fault = 1, .for_any = 100});
  teach(traffic);
  std::optional<GpuTraffic::Passage> hanging(std::in_place, traffic, "flash", misaligned);
  auto suspected = call_later(traffic, misaligned), other = call_later(traffic, usual);
  EXPECT_EQ(other.wait_for(a_moment), std::future_status::timeout);
  EXPECT_FALSE(other.get());
  EXPECT_EQ(suspected.wait_for(a_moment), std::future_status::timeout);
  hanging.reset();
  EXPECT_TRUE(suspected.get());
}

TEST(GpuTraffic, NoneWaitsForACallThatHangsForGood) {
  GpuTraffic traffic({.for_a_fault = 0.05, .for_any = 0.1});
  teach(traffic);
  const GpuTraffic::Passage hanging(traffic, "flash", misaligned);
  EXPECT_TRUE(call_later(traffic, misaligned).get());
}

TEST(GpuTraffic, WhileAWorkerStartsOnlySuspectsWait) {
  GpuTraffic traffic({.for_a_fault = 100, .for_any = 100});
  teach(traffic);
  std::optional<GpuTraffic::StartUp> start_up(std::in_place, traffic);
  auto suspected = call_later(traffic, misaligned);
  EXPECT_EQ(suspected.wait_for(a_moment), std::future_status::timeout);
  EXPECT_FALSE(call_later(traffic, usual).get());
  start_up.reset();
  EXPECT_TRUE(suspected.get());
}

TEST(GpuTraffic, AFaultThatARuleForetellsRunsAloneAndCastsNoSuspicion) {
  GpuTraffic traffic;
  std::optional<GpuTraffic::Passage> known(std::in_place, traffic, "flash", misaligned, /*is_known_to_fault=*/true);
  EXPECT_TRUE(known->is_alone());
  known->note_lost_context();
  known.reset();
  EXPECT_FALSE(GpuTraffic::Passage(traffic, "flash", usual).is_alone());
}

}  // namespace
}  // namespace attest
