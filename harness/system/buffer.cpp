#include "system/buffer.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <new>

#include "system/free_memory.h"
#include "system/parallel.h"

namespace attest {
namespace {

constexpr size_t cache_line = 64, huge_page = 2 << 20;
constexpr size_t smallest_kept = 16 << 10;

// By each thread. Cases are not charged for it, so it must stay a small part of the memory.
size_t most_kept() {
  static const auto bytes = static_cast<size_t>(std::min(192e6, available_bytes() / 16 / core_count()));
  return bytes;
}

/// One thread's freed blocks, the newest last.
struct Shelf {
  struct Block {
    void* start;
    size_t bytes;
  };

  std::deque<Block> blocks;
  size_t bytes = 0;

  Shelf() = default;
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  ~Shelf();

  void drop_oldest() {
    std::free(blocks.front().start);
    bytes -= blocks.front().bytes;
    blocks.pop_front();
  }
};

thread_local Shelf shelf;
thread_local bool has_shelf = true;  // A static object may free its blocks after the shelf is gone.

Shelf::~Shelf() {
  while (!blocks.empty()) drop_oldest();
  has_shelf = false;
}

}  // namespace

void* allocate_block(size_t bytes) {
  if (bytes >= smallest_kept && has_shelf) {
    // The newest is the likeliest to be in a cache.
    const auto found = std::find_if(shelf.blocks.rbegin(), shelf.blocks.rend(), [&](const Shelf::Block& block) {
      return block.bytes >= bytes && block.bytes / 3 <= bytes;
    });
    if (found != shelf.blocks.rend()) {
      void* start = found->start;
      shelf.bytes -= found->bytes;
      shelf.blocks.erase(found.base() - 1);
      return start;
    }
  }
  const size_t alignment = bytes >= huge_page ? huge_page : cache_line,
               size = (bytes + alignment - 1) / alignment * alignment;
  void* start = nullptr;
  if (posix_memalign(&start, alignment, size) != 0) throw std::bad_alloc();
  if (bytes >= huge_page) madvise(start, size, MADV_HUGEPAGE);
  return start;
}

void free_block(void* block) noexcept {
  const size_t size = malloc_usable_size(block);
#ifdef __SANITIZE_ADDRESS__
  has_shelf = false;  // Reuse would hide a dangling pointer.
#endif
  if (size < smallest_kept || size > most_kept() || !has_shelf) return std::free(block);
  shelf.blocks.push_back({block, size});
  shelf.bytes += size;
  while (shelf.bytes > most_kept() || shelf.blocks.size() > 256) shelf.drop_oldest();
}

}  // namespace attest
