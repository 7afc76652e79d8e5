#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <unordered_map>

#include "worker/gpus.h"
#include "worker/pace.h"

namespace attest {

/// The workers of one lane. One more is made only when all are busy.
class WorkerPool {
 public:
  struct Seat {
    std::unique_ptr<Worker> worker;
    std::optional<int> gpu;
    int64_t start = 0;  ///< Which of the worker's processes `last` is of.
    Turn last;
    bool is_warm = false;
    int64_t losses = 0;  ///< Of its process, and with it of the plans that it had made.
    int awaiting = 0;    ///< Jobs that wait for this very seat.
    std::future<void> restart;
  };

  struct Limits {
    size_t usual = 1;
    size_t when_slow = 1;  ///< For a lane that plans or compiles for each shape, or that restarts often.
    /// Then a lost worker is replaced before it is needed, and a slow lane gets each shape in one worker.
    bool is_on_gpu = false;
  };

  /// The use of one worker. One that an exception takes from its call is stopped.
  class Lease {
   public:
    /// Calls with equal `shape` can use one plan.
    explicit Lease(WorkerPool& pool, std::optional<uint64_t> shape = {});
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    Seat* operator->() const { return seat_; }
    explicit operator bool() const { return seat_ != nullptr; }
    /// Once it is released: how much of its time went in waiting for the GPU.
    double queued_seconds() const { return queued_seconds_; }
    void release();

   private:
    WorkerPool& pool_;
    Seat* seat_;
    Clock::time_point since_ = Clock::now();
    double queued_before_ = seat_->worker->queued_seconds();
    double queued_seconds_ = 0;
  };

  WorkerPool(std::vector<Placement> placements, const WorkerOptions& options, Limits limits);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool() { await_restarts(); }

  /// Lets all workers begin to end. None may be in use, now or later.
  void hang_up();

 private:
  struct Home {
    Seat* seat;
    int64_t losses;
  };

  Seat* take(std::optional<uint64_t> shape);
  Seat* take_any(std::unique_lock<std::mutex>& lock);
  Seat* home_of(uint64_t shape) const;
  void give_back(Seat* seat, double seconds);
  void restart(Seat* seat);
  void await_restarts();
  size_t limit() const;

  std::vector<Placement> placements_;
  WorkerOptions options_;
  Limits limits_;
  std::deque<Seat> seats_;
  std::deque<Seat*> idle_;
  std::unordered_map<uint64_t, Home> homes_;  ///< By shape.
  size_t restarting_ = 0;
  Pace warm_leases_{/*to_judge_by=*/16};
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace attest
