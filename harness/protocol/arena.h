#pragma once

#include <cstddef>
#include <cstdint>

#include "protocol/descriptor.h"

namespace attest {

/// The memory that the harness shares with one worker. It is a memfd, so it needs no room in /dev/shm and cannot
/// outlive a kill.
class Arena {
 public:
  /// A new, empty arena that can grow but never shrink.
  Arena();
  /// The worker's side of an inherited arena.
  explicit Arena(Descriptor file) : file_(std::move(file)) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  int descriptor() const { return file_.get(); }
  /// The first `bytes` bytes. Pointers from earlier calls become invalid.
  std::byte* map(int64_t bytes);
  /// Sets that range to zeros, which take no memory.
  void clear(int64_t begin, int64_t end);
  /// Gives the pages past `bytes` back to the system.
  void release_beyond(int64_t bytes);

 private:
  Descriptor file_;
  std::byte* base_ = nullptr;
  int64_t mapped_ = 0;
};

}  // namespace attest
