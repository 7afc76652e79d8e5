#include "render/progress.h"

#include <unistd.h>

#include <cstdio>

#include "base/format.h"

namespace attest {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

bool has_terminal() {
  const char* kind = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

}  // namespace

Progress::Progress(size_t total, std::string things)
    : total_(total), things_(std::move(things)), terminal_(has_terminal()) {}

Progress::~Progress() { erase(); }

void Progress::erase() const {
  if (terminal_) std::fputs(erase_line, stderr);
}

void Progress::add(bool failed) {
  using namespace std::chrono_literals;
  ++done_;
  failed_ += failed;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_shown_ < (terminal_ ? 100ms : 10s)) return;
  last_shown_ = now;
  const std::string counts = formatted("{}{} {}{}", done_, done_ > total_ ? "" : formatted("/{}", total_), things_,
                                       failed_ > 0 ? formatted(", {} failed", failed_) : "");
  const std::string bar(30 * done_ / std::max(total_, done_), '=');
  std::fputs((terminal_ ? formatted("{}[{:<30}] {}", erase_line, bar, counts) : counts + "\n").c_str(), stderr);
}

}  // namespace attest
