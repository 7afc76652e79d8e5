#pragma once

#include <condition_variable>
#include <deque>

#include "worker/gpus.h"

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
  };

  struct Limits {
    size_t usual = 1;
    size_t when_slow = 1;  ///< For a lane that plans or compiles for each shape, or that restarts often.
  };

  /// The use of one worker. One that an exception takes from its call is stopped.
  class Lease {
   public:
    explicit Lease(WorkerPool& pool);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

    Seat* operator->() const { return seat_; }
    explicit operator bool() const { return seat_ != nullptr; }
    void release();

   private:
    WorkerPool& pool_;
    Seat* seat_;
    Clock::time_point since_ = Clock::now();
  };

  WorkerPool(std::vector<Placement> placements, const WorkerOptions& options, Limits limits);

  /// Lets all workers begin to end. None may be in use, now or later.
  void hang_up();

 private:
  Seat* take();
  void give_back(Seat* seat, double seconds);
  size_t limit() const;

  std::vector<Placement> placements_;
  WorkerOptions options_;
  Limits limits_;
  std::deque<Seat> seats_;
  std::deque<Seat*> idle_;
  double warm_seconds_ = 0;
  int64_t warm_leases_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace attest
