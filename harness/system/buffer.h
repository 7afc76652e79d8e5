#pragma once

#include <cstddef>
#include <vector>

namespace attest {

/// Memory that starts at a cache line. Large blocks are kept for reuse, because fresh pages cost more than most
/// passes over them.
void* allocate_block(size_t bytes);
void free_block(void* block) noexcept;

template <class T>
struct BlockAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  BlockAllocator() = default;
  template <class Other>
  explicit BlockAllocator(const BlockAllocator<Other>&) {}

  T* allocate(size_t count) { return static_cast<T*>(allocate_block(count * sizeof(T))); }
  void deallocate(T* block, size_t) noexcept { free_block(block); }
  void construct(T*) {}
  void construct(T* at, T value) { *at = value; }
  bool operator==(const BlockAllocator&) const = default;
};

/// A vector of numbers that leaves new elements unset unless it is given their value.
template <class T>
using Buffer = std::vector<T, BlockAllocator<T>>;

}  // namespace attest
