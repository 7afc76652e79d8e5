#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

// Input values and shards rest on these, so they must give the same bits on every machine and in every release.
namespace attest {

/// SplitMix64's output for the state `x`.
constexpr uint64_t mix(uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

constexpr uint64_t hash_of(std::initializer_list<int64_t> numbers) {
  uint64_t hash = 0;
  for (const int64_t number : numbers) hash = mix(hash ^ number);
  return hash;
}

constexpr uint64_t hash_text(std::string_view text) {
  uint64_t hash = 0;
  for (const char c : text) hash = mix(hash ^ static_cast<unsigned char>(c));
  return hash;
}

}  // namespace attest
