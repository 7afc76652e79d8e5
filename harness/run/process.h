#pragma once

#include <chrono>

#include "protocol/channel.h"
#include "protocol/messages.h"
#include "text/strings.h"

namespace attest {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Exit {
  std::string signal;
  std::optional<int> status;

  /// Such as "was killed by SIGSEGV".
  std::string describe() const;
};

/// A child process under a keeper, with a channel to it. It and all its descendants end with this object.
class Process {
 public:
  enum class Event { line, ended, timed_out };

  /// With `echo`, what the process prints is shown on stderr.
  Process(const Strings& command, const TextMap& environment, int arena, bool echo);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { stop(0); }

  void send(const std::string& line) { channel_.send(line); }
  /// Throws Interrupted or ProtocolError.
  Event receive(std::string& line, double seconds);
  /// Closes the channel, gives the process `grace` seconds to end by itself, then kills it.
  Exit stop(double grace);
  /// The end of what it has written to stderr since the last call.
  std::string take_stderr();

 private:
  void drain_stderr();

  pid_t keeper_ = -1;
  Channel channel_;
  Descriptor lifeline_;
  Descriptor stderr_;
  std::string stderr_tail_;
  bool echo_;
};

}  // namespace attest
