#pragma once

#include <deque>
#include <mutex>

#include "oracle/reference.h"

namespace attest {

/// The latest plain references, for cases that differ from theirs only in how the tensors lie in memory.
class ReferenceCache {
 public:
  /// Null if there is none.
  std::shared_ptr<const Reference> find(const Case& c, const Precision& classes);
  /// Keeps it if a case like it is likely to follow.
  void offer(const Case& c, const Precision& classes, std::shared_ptr<const Reference> reference);

 private:
  struct Entry {
    Case problem;
    Precision classes;
    std::shared_ptr<const Reference> reference;
    size_t elements = 0;
  };

  std::mutex mutex_;
  std::deque<Entry> entries_;
  size_t elements_ = 0;
};

}  // namespace attest
