#pragma once

#include <algorithm>
#include <cstdint>

namespace attest {

/// How long a lane's calls, or the leases of its workers, take on average.
class Pace {
 public:
  /// Until there are `to_judge_by` of them, the missing ones count as instant.
  explicit Pace(int64_t to_judge_by) : to_judge_by_(to_judge_by) {}

  void add(double seconds) {
    seconds_ += std::min(seconds, most_seconds_counted);
    ++count_;
  }
  double mean_seconds() const { return seconds_ / static_cast<double>(std::max(count_, to_judge_by_)); }
  /// Such a lane plans or compiles for each shape.
  bool is_slow() const { return mean_seconds() > slow_seconds; }

 private:
  static constexpr double slow_seconds = 0.05;
  static constexpr double most_seconds_counted = 1;  // A GPU that stops once makes no lane slow.

  int64_t to_judge_by_;
  int64_t count_ = 0;
  double seconds_ = 0;
};

}  // namespace attest
