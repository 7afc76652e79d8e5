#pragma once

#include <bit>

#include "model/hash.h"

namespace attest {

/// Independent sources of random values. Never renumber one: that would change every case's inputs.
enum class Stream { q, k, v, mask_values, mask_choice, grad_out, lengths, targets, sinks, pages };

/// A counter-based generator: value `i` of a row is a pure function of the seed and the coordinates.
/// It uses integer arithmetic and exactly rounded operations only, so every machine gives the same bits.
class RandomRow {
 public:
  RandomRow(int64_t seed, Stream stream, int64_t batch, int64_t head, int64_t row)
      : key_(hash_of({seed, static_cast<int64_t>(stream), batch, head, row})) {}

  uint64_t bits(int64_t i) const { return mix(key_ + static_cast<uint64_t>(i) * 0x9e3779b97f4a7c15); }

  int64_t below(int64_t bound, int64_t i) const { return static_cast<int64_t>(bits(i) % bound); }

  /// In [0, 1).
  double uniform(int64_t i) const { return static_cast<double>(bits(i) >> 11) * 0x1p-53; }

  /// Close to the standard normal: 32 coin flips, smoothed by a uniform step. The tails end at 5.8.
  double normal(int64_t i) const {
    const uint64_t word = bits(i);
    const double step = static_cast<double>(word >> 32) * 0x1p-32;
    return (std::popcount(static_cast<uint32_t>(word)) - 16.5 + step) * 0.35172622905632950;  // 1/√(8 + 1/12)
  }

 private:
  uint64_t key_;
};

}  // namespace attest
