#include "worker/pool.h"

namespace attest {
namespace {

constexpr double slow_lease_seconds = 0.05;
constexpr int64_t leases_to_judge_by = 8;

}  // namespace

WorkerPool::WorkerPool(std::vector<Placement> placements, const WorkerOptions& options, Limits limits)
    : placements_(std::move(placements)), options_(options), limits_(limits) {
  for (Placement& placement : placements_)
    idle_.push_back(&seats_.emplace_back(Seat{std::move(placement.worker), placement.gpu}));
}

void WorkerPool::hang_up() {
  for (Seat& seat : seats_) seat.worker->hang_up();
}

size_t WorkerPool::limit() const {
  const bool is_slow =
      warm_seconds_ > slow_lease_seconds * static_cast<double>(std::max(warm_leases_, leases_to_judge_by));
  return is_slow ? limits_.when_slow : limits_.usual;
}

WorkerPool::Seat* WorkerPool::take() {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return !idle_.empty() || seats_.size() < limit(); });
  if (idle_.empty()) {
    const Placement& placement = placements_[seats_.size() % placements_.size()];
    return &seats_.emplace_back(Seat{std::make_unique<Worker>(*placement.spec, options_), placement.gpu});
  }
  // In turn, so that every GPU gets cases; but one that must be restarted only if no other is free.
  auto chosen = std::ranges::find_if(idle_, [](const Seat* each) { return each->worker->is_running(); });
  if (chosen == idle_.end()) chosen = idle_.begin();
  Seat* seat = *chosen;
  idle_.erase(chosen);
  return seat;
}

void WorkerPool::give_back(Seat* seat, double seconds) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(seat->is_warm, true)) {
    warm_seconds_ += seconds;
    ++warm_leases_;
  }
  idle_.push_back(seat);
  if (seats_.size() < limit())
    freed_.notify_all();
  else
    freed_.notify_one();
}

WorkerPool::Lease::Lease(WorkerPool& pool) : pool_(pool), seat_(pool.take()) {}

WorkerPool::Lease::~Lease() {
  if (seat_ != nullptr && std::uncaught_exceptions() > 0) seat_->worker->stop();
  release();
}

void WorkerPool::Lease::release() {
  if (seat_ != nullptr) pool_.give_back(std::exchange(seat_, nullptr), seconds_since(since_));
}

}  // namespace attest
