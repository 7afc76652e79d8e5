#include "worker/gpu_traffic.h"

#include <algorithm>

namespace attest {
namespace {

constexpr int64_t calls_for_a_loss = 4;  // Below that, running alone in vain costs more than the stops.
constexpr std::chrono::milliseconds between_looks(100);

Strings settings_of(const std::string& case_id) { return split(case_id.substr(case_id.find(':') + 1), ','); }

}  // namespace

void CallHistory::add(const std::string& case_id, double seconds, bool has_lost_context) {
  for (const std::string& setting : settings_of(case_id)) {
    Tally& tally = by_setting_[setting];
    ++tally.calls;
    tally.losses += has_lost_context;
  }
  if (!has_lost_context) calls_.add(seconds);
}

bool CallHistory::foresees_a_loss(const std::string& case_id) const {
  return std::ranges::any_of(settings_of(case_id), [&](const std::string& setting) {
    const auto found = by_setting_.find(setting);
    return found != by_setting_.end() && found->second.losses * calls_for_a_loss >= found->second.calls;
  });
}

GpuTraffic& GpuTraffic::of(const std::string& device) {
  static std::mutex mutex;
  static std::map<std::string, GpuTraffic> all;
  const std::lock_guard lock(mutex);
  return all[device];
}

// The driver does one thing at a time, so a fault beside a start would only hold the GPU for longer.
bool GpuTraffic::is_clear_for_a_suspect() const {
  return !has_recent(alone_) && !has_recent(sharing_) && !has_recent(starting_);
}

// While workers start, the suspects gather. They then fault in a row, and their new workers start together.
bool GpuTraffic::is_clear_to_share() const {
  if (has_recent(alone_)) return !began_within(alone_, patience_.for_a_fault);
  return waiting_to_be_alone_ == 0 || has_recent(starting_);
}

GpuTraffic::Passage::Passage(GpuTraffic& traffic, std::string lane, std::string case_id, bool is_known_to_fault)
    : traffic_(traffic), lane_(std::move(lane)), case_id_(std::move(case_id)), is_known_to_fault_(is_known_to_fault) {
  std::unique_lock lock(traffic.mutex_);
  const CallHistory& history = traffic.histories_[lane_];
  if (!history.is_slow()) kind_ = is_known_to_fault || history.foresees_a_loss(case_id_) ? Kind::alone : Kind::shared;
  const auto is_clear = [&] { return is_alone() ? traffic.is_clear_for_a_suspect() : traffic.is_clear_to_share(); };
  traffic.waiting_to_be_alone_ += is_alone();
  while (kind_ != Kind::ignored && !is_clear()) traffic.cleared_.wait_for(lock, between_looks);
  traffic.waiting_to_be_alone_ -= is_alone();
  since_ = Clock::now();
  if (kind_ != Kind::ignored) (is_alone() ? traffic.alone_ : traffic.sharing_).insert(since_);
}

GpuTraffic::Passage::~Passage() {
  const std::lock_guard lock(traffic_.mutex_);
  if (!is_known_to_fault_) traffic_.histories_[lane_].add(case_id_, seconds_since(since_), has_lost_context_);
  if (kind_ != Kind::ignored) (is_alone() ? traffic_.alone_ : traffic_.sharing_).extract(since_);
  traffic_.cleared_.notify_all();
}

GpuTraffic::StartUp::StartUp(GpuTraffic& traffic) : traffic_(traffic) {
  std::unique_lock lock(traffic.mutex_);
  while (traffic.has_recent(traffic.alone_) || traffic.waiting_to_be_alone_ > 0)
    traffic.cleared_.wait_for(lock, between_looks);
  since_ = *traffic.starting_.insert(Clock::now());
}

GpuTraffic::StartUp::~StartUp() {
  const std::lock_guard lock(traffic_.mutex_);
  traffic_.starting_.extract(since_);
  traffic_.cleared_.notify_all();
}

}  // namespace attest
