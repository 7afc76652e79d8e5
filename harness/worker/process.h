#pragma once

#include <memory>

#include "lanes/environment.h"
#include "protocol/channel.h"
#include "protocol/messages.h"
#include "worker/interrupt.h"
#include "worker/output_reader.h"
#include "worker/tool_lines.h"

namespace attest {

constexpr double start_up_seconds = 300;

class ForkServer;

struct Exit {
  std::string signal;
  std::optional<int> status;
  bool by_oom_killer = false;

  /// Such as "was killed by SIGSEGV".
  std::string describe() const;
};

/// A child process under a keeper, with a channel to it. It and all its descendants end with this object.
class Process {
 public:
  enum class Event { line, ended, timed_out };

  /// With `echo`, what the process prints is shown on stderr. With `transcribe`, its stdout counts as stderr. With a
  /// `server` for that command and environment, it is a fork.
  Process(const Strings& command, const Environment& environment, int arena, bool echo, bool transcribe = false,
          std::shared_ptr<ForkServer> server = nullptr);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() { stop(0); }

  void send(const std::string& line);
  bool send_descriptors(const std::vector<int>& descriptors);
  /// Throws Interrupted or ProtocolError.
  Event receive(std::string& line, double seconds, const Deadline& deadline);
  /// Has it killed, and does not wait: a GPU context takes long to end, and several can do so at once.
  void hang_up();
  /// Closes the channel, gives the process `grace` seconds to end by itself, then kills it.
  Exit stop(double grace);
  /// The end of what it has written to stderr since the last call, redacted.
  std::string take_stderr();
  /// With `transcribe`, those of its lines since the last call that start as a sanitizer's do.
  Strings take_tool_lines();

 private:
  void read_output();
  void keep_stderr(const std::string& text);

  std::shared_ptr<ForkServer> server_;  ///< Its forks end with it.
  pid_t keeper_ = -1;                   ///< Unless it is a fork.
  Channel channel_;
  Descriptor lifeline_;
  OutputReader stdout_;  ///< Only for the echo.
  OutputReader stderr_;
  std::string stderr_tail_;
  // Linux tells only how many processes the OOM killer has ended. One that ended this process was counted after the
  // last message that this process answered.
  int64_t oom_kills_when_asked_;
  int64_t oom_kills_survived_;
  std::optional<ToolLines> tool_lines_;
};

}  // namespace attest
