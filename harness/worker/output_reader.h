#pragma once

#include "protocol/descriptor.h"
#include "worker/redacted_stream.h"

namespace attest {

/// Reads a process's stdout or stderr without waiting, and redacts it.
class OutputReader {
 public:
  OutputReader() = default;
  /// With `echo`, all that it returns is also shown on stderr, where it cannot act as a workflow command.
  OutputReader(Descriptor source, bool echo);

  /// For poll(). Negative once the stream has ended.
  int descriptor() const { return source_.get(); }
  /// What has arrived since the last call, but for an unfinished line.
  std::string read_lines();
  /// With that line.
  std::string read_all();

 private:
  std::string echoed(std::string text) const;

  Descriptor source_;
  RedactedStream stream_;
  bool echo_ = false;
};

}  // namespace attest
