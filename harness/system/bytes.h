#pragma once

#include <cstddef>

// memcpy, memset and memcmp, on all cores if the range is huge. Most of the time goes to touching fresh pages.
namespace attest {

void copy_bytes(std::byte* to, const std::byte* from, size_t count);
void fill_bytes(std::byte* to, std::byte value, size_t count);
bool are_equal_bytes(const std::byte* a, const std::byte* b, size_t count);

}  // namespace attest
