#include "worker/pool.h"

namespace attest {
namespace {

constexpr double heavy_lease_seconds = 0.01;  // Such a lease is mostly copying, in which workers do not take turns.
constexpr size_t most_spares = 2;
constexpr int most_awaiting = 2;  // A further job plans for itself, or one common shape would hold up all the jobs.

}  // namespace

WorkerPool::WorkerPool(std::vector<Placement> placements, const WorkerOptions& options, Limits limits)
    : placements_(std::move(placements)), options_(options), limits_(limits) {
  for (Placement& placement : placements_)
    idle_.push_back(&seats_.emplace_back(Seat{std::move(placement.worker), placement.gpu}));
}

void WorkerPool::await_restarts() {
  for (const Seat& seat : seats_) {
    if (seat.restart.valid()) seat.restart.wait();
  }
}

void WorkerPool::hang_up() {
  await_restarts();
  for (Seat& seat : seats_) seat.worker->hang_up();
}

// Spares stand in for those that restart, but never beyond what the jobs could use.
size_t WorkerPool::limit() const {
  if (warm_leases_.is_slow()) return limits_.when_slow;
  const size_t working =
      std::max(limits_.usual, warm_leases_.mean_seconds() > heavy_lease_seconds ? limits_.when_slow / 2 : 1);
  return std::min(working + std::min(restarting_, most_spares), limits_.when_slow);
}

WorkerPool::Seat* WorkerPool::home_of(uint64_t shape) const {
  const auto home = homes_.find(shape);
  if (home == homes_.end() || !warm_leases_.is_slow()) return nullptr;
  Seat* seat = home->second.seat;
  return seat->losses == home->second.losses && seat->awaiting < most_awaiting ? seat : nullptr;
}

WorkerPool::Seat* WorkerPool::take(std::optional<uint64_t> shape) {
  std::unique_lock lock(mutex_);
  if (!shape || !limits_.is_on_gpu) return take_any(lock);
  Seat* seat = home_of(*shape);
  if (seat == nullptr) {
    seat = take_any(lock);
  } else {
    ++seat->awaiting;
    freed_.wait(lock, [&] { return std::erase(idle_, seat) > 0; });
    --seat->awaiting;
  }
  homes_[*shape] = {seat, seat->losses};
  return seat;
}

WorkerPool::Seat* WorkerPool::take_any(std::unique_lock<std::mutex>& lock) {
  const auto is_free = [](const Seat* each) { return each->awaiting == 0; };
  freed_.wait(lock, [&] { return std::ranges::any_of(idle_, is_free) || seats_.size() < limit(); });
  // In turn, so that every GPU gets cases; but one that must be restarted only if no other is free.
  auto chosen = std::ranges::find_if(idle_, [&](Seat* each) { return is_free(each) && each->worker->is_running(); });
  if (chosen == idle_.end()) chosen = std::ranges::find_if(idle_, is_free);
  if (chosen == idle_.end()) {
    const Placement& placement = placements_[seats_.size() % placements_.size()];
    return &seats_.emplace_back(Seat{std::make_unique<Worker>(*placement.spec, options_), placement.gpu});
  }
  Seat* seat = *chosen;
  idle_.erase(chosen);
  return seat;
}

void WorkerPool::give_back(Seat* seat, double seconds) {
  const std::lock_guard lock(mutex_);
  const bool is_lost = !seat->worker->is_running();
  // More workers do not make a GPU's driver restart them sooner.
  if (std::exchange(seat->is_warm, true) && !(is_lost && limits_.is_on_gpu)) warm_leases_.add(seconds);
  seat->losses += is_lost;
  if (is_lost && limits_.is_on_gpu && !seat->worker->is_wrapped() && std::uncaught_exceptions() == 0) {
    ++restarting_;
    seat->restart = std::async(std::launch::async, &WorkerPool::restart, this, seat);
  } else {
    idle_.push_back(seat);
  }
  freed_.notify_all();
}

void WorkerPool::restart(Seat* seat) {
  try {
    seat->worker->start();
  } catch (const std::exception&) {
    seat->worker->stop();  // The job that takes it tries again, and reports why it cannot.
  }
  const std::lock_guard lock(mutex_);
  --restarting_;
  idle_.push_back(seat);
  freed_.notify_all();
}

WorkerPool::Lease::Lease(WorkerPool& pool, std::optional<uint64_t> shape) : pool_(pool), seat_(pool.take(shape)) {}

WorkerPool::Lease::~Lease() {
  if (seat_ != nullptr && std::uncaught_exceptions() > 0) seat_->worker->stop();
  release();
}

void WorkerPool::Lease::release() {
  if (seat_ == nullptr) return;
  queued_seconds_ = seat_->worker->queued_seconds() - queued_before_;
  pool_.give_back(std::exchange(seat_, nullptr), seconds_since(since_) - queued_seconds_);
}

}  // namespace attest
