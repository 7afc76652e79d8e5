#include "system/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <deque>
#include <new>

namespace attest {
namespace {

constexpr size_t cache_line = 64, huge_page = 2 << 20;
constexpr size_t smallest_kept = 16 << 10, most_kept = 192 << 20;

// In steps of a quarter, so that a block fits many requests.
size_t size_class(size_t bytes) {
  const size_t step = std::max(std::bit_floor(bytes) / 4, cache_line);
  return bytes > most_kept ? (bytes / huge_page + 1) * huge_page : (bytes + step - 1) / step * step;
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
  const size_t size = size_class(bytes);
  if (size >= smallest_kept && has_shelf) {
    const auto found = std::ranges::find(shelf.blocks.rbegin(), shelf.blocks.rend(), size, &Shelf::Block::bytes);
    if (found != shelf.blocks.rend()) {
      void* start = found->start;
      shelf.blocks.erase(found.base() - 1);
      shelf.bytes -= size;
      return start;
    }
  }
  void* start = nullptr;
  if (posix_memalign(&start, size >= huge_page ? huge_page : cache_line, size) != 0) throw std::bad_alloc();
  if (size >= huge_page) madvise(start, size, MADV_HUGEPAGE);
  return start;
}

void free_block(void* block, size_t bytes) noexcept {
  const size_t size = size_class(bytes);
#ifdef __SANITIZE_ADDRESS__
  has_shelf = false;  // Reuse would hide a dangling pointer.
#endif
  if (size < smallest_kept || size > most_kept || !has_shelf) return std::free(block);
  shelf.blocks.push_back({block, size});
  shelf.bytes += size;
  while (shelf.bytes > most_kept || shelf.blocks.size() > 256) shelf.drop_oldest();
}

}  // namespace attest
