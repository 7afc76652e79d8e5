#include "protocol/channel.h"

#include <sys/socket.h>

#include "protocol/messages.h"

namespace attest {

bool Channel::send(const std::string& line) {
  const std::string bytes = line + '\n';
  for (size_t sent = 0; sent < bytes.size();) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(socket_.get(), &bytes[sent], bytes.size() - sent, MSG_NOSIGNAL));
    if (count < 0) return false;
    sent += count;
  }
  return true;
}

bool Channel::receive_more() {
  constexpr size_t max_line_bytes = 16 << 20;
  char block[1 << 14];
  const ssize_t count = TEMP_FAILURE_RETRY(read(socket_.get(), block, sizeof block));
  if (count <= 0) return false;
  pending_.append(block, count);
  if (pending_.size() > max_line_bytes) throw ProtocolError("a message is longer than the limit of 16 MiB");
  return true;
}

std::optional<std::string> Channel::take_line() {
  const size_t end = pending_.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line = pending_.substr(0, end);
  pending_.erase(0, end + 1);
  return line;
}

}  // namespace attest
