#pragma once

#include <optional>
#include <string>

#include "protocol/descriptor.h"

namespace attest {

/// Lines of text over a socket.
class Channel {
 public:
  explicit Channel(Descriptor socket = Descriptor()) : socket_(std::move(socket)) {}

  int descriptor() const { return socket_.get(); }
  /// False if the other side is gone.
  bool send(const std::string& line);
  /// Waits for some bytes; false at the end of the stream. Throws ProtocolError on an endless line.
  bool receive_more();
  /// A whole line that has already arrived.
  std::optional<std::string> take_line();

 private:
  Descriptor socket_;
  std::string pending_;
};

}  // namespace attest
