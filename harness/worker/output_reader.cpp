#include "worker/output_reader.h"

#include <fcntl.h>
#include <unistd.h>

#include "render/annotations.h"

namespace attest {
namespace {

constexpr size_t most_bytes_at_once = 1 << 20;  // So that a kernel that prints without end still times out.

}  // namespace

OutputReader::OutputReader(Descriptor source, bool echo) : source_(std::move(source)), echo_(echo) {
  fcntl(source_.get(), F_SETFL, O_NONBLOCK);
}

std::string OutputReader::read_lines() {
  std::string arrived;
  char block[1 << 16];
  while (source_.get() >= 0 && arrived.size() < most_bytes_at_once) {
    const ssize_t count = read(source_.get(), block, sizeof block);
    // A terminal ends with EIO.
    if (count == 0 || (count < 0 && errno == EIO)) source_ = Descriptor();
    if (count <= 0) break;
    arrived.append(block, count);
  }
  return arrived.empty() ? "" : echoed(stream_.add(arrived));
}

std::string OutputReader::read_all() {
  const std::string lines = read_lines();
  return lines + echoed(stream_.flush());
}

std::string OutputReader::echoed(std::string text) const {
  if (!echo_ || text.empty()) return text;
  std::string shown = std::getenv("GITHUB_ACTIONS") != nullptr ? without_workflow_commands(text) : text;
  // Otherwise two harmless pieces could join to form a command.
  if (!shown.ends_with('\n')) shown += '\n';
  std::fwrite(shown.data(), 1, shown.size(), stderr);
  return text;
}

}  // namespace attest
