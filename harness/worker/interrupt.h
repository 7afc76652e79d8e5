#pragma once

#include <chrono>
#include <stdexcept>
#include <string>

namespace attest {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// From now on SIGINT, SIGTERM and SIGHUP ask the run to stop, so that it can still write its report.
void catch_interrupts();

/// Such as "SIGTERM"; empty if there was none.
std::string interrupt_signal();

std::string signal_name(int number);

/// Thrown out of a wait for a worker.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted by " + interrupt_signal()) {}
  using std::runtime_error::runtime_error;
};

/// When a search must give its best answer so far.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(double seconds) : seconds_(seconds) {}
  /// Throws Interrupted once it has passed, and after a signal.
  void check() const;
  /// This one, or so many seconds from now if that is sooner.
  Deadline within(double seconds) const { return Deadline(std::min(seconds, seconds_ - seconds_since(start_))); }

 private:
  Clock::time_point start_ = Clock::now();
  double seconds_ = 1e9;
};

}  // namespace attest
