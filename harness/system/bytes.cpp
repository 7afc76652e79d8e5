#include "system/bytes.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "system/parallel.h"

namespace attest {
namespace {

void for_each_part(size_t count, const std::function<void(size_t, size_t)>& work) {
  constexpr size_t part_bytes = 32 << 20;
  if (count < 4 * part_bytes) return work(0, count);
  parallel_for((count + part_bytes - 1) / part_bytes, core_count(),
               [&](size_t part, size_t) { work(part * part_bytes, std::min(part_bytes, count - part * part_bytes)); });
}

}  // namespace

void copy_bytes(std::byte* to, const std::byte* from, size_t count) {
  for_each_part(count, [=](size_t first, size_t size) { std::memcpy(to + first, from + first, size); });
}

void fill_bytes(std::byte* to, std::byte value, size_t count) {
  for_each_part(count, [=](size_t first, size_t size) { std::memset(to + first, static_cast<int>(value), size); });
}

bool are_equal_bytes(const std::byte* a, const std::byte* b, size_t count) {
  std::atomic<bool> are_equal = true;
  for_each_part(count, [&](size_t first, size_t size) {
    if (std::memcmp(a + first, b + first, size) != 0) are_equal = false;
  });
  return are_equal;
}

}  // namespace attest
