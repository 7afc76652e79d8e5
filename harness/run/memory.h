#pragma once

#include <condition_variable>
#include <mutex>

#include "model/case.h"
#include "system/free_memory.h"

namespace attest {

/// The most that the harness and one worker's copies hold for a case. It is a double because sizes can overflow.
double bytes_needed(const Case& c);

/// Makes large cases take turns.
class MemoryBudget {
 public:
  /// Waits until `bytes`, which must not exceed the total, are free, and holds them while it lives.
  class Lease {
   public:
    Lease(MemoryBudget& budget, double bytes);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease();

   private:
    MemoryBudget& budget_;
    int64_t bytes_;
  };

  double total() const { return total_; }
  /// What to say of a case that needs more.
  std::string refusal(double bytes) const;

 private:
  const double total_ = 0.8 * available_bytes();
  int64_t used_ = 0;
  std::mutex mutex_;
  std::condition_variable released_;
};

}  // namespace attest
