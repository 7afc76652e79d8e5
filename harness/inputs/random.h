#pragma once

#include <span>

#include "model/hash.h"
#include "system/simd.h"

namespace attest {

/// Independent sources of random values. Never renumber one: that would change every case's inputs.
enum class Stream { q, k, v, mask_values, mask_choice, grad_out, lengths, targets, sinks, pages };

/// A counter-based generator: value `i` of a row is a pure function of the seed and the coordinates.
/// It uses integer arithmetic and exactly rounded operations only, so every machine gives the same bits.
class RandomRow {
 public:
  RandomRow(int64_t seed, Stream stream, int64_t batch, int64_t head, int64_t row)
      : key_(hash_of({seed, static_cast<int64_t>(stream), batch, head, row})) {}

  uint64_t bits(int64_t i) const { return mix(key_ + static_cast<uint64_t>(i) * counter_step); }

  int64_t below(int64_t bound, int64_t i) const { return static_cast<int64_t>(bits(i) % bound); }

  /// In [0, 1).
  double uniform(int64_t i) const { return uniform_of(bits(i)); }

  /// Close to the standard normal: 32 coin flips, smoothed by a uniform step. The tails end at 5.8.
  double normal(int64_t i) const { return normal_of(bits(i)); }

  void fill_normal(std::span<double> row) const { fill<normal_of>(row); }
  void fill_uniform(std::span<double> row) const { fill<uniform_of>(row); }

 private:
  static constexpr uint64_t counter_step = 0x9e3779b97f4a7c15;

  static double uniform_of(uint64_t word) { return static_cast<double>(word >> 11) * 0x1p-53; }

  static double normal_of(uint64_t word) {
    // The count of heads and the step are one 38-bit number, which is made the fraction of 2²⁰. Unlike std::popcount
    // and a conversion, this vectorises on any processor.
    uint64_t heads = (word & 0x55555555) + (word >> 1 & 0x55555555);
    heads = (heads & 0x33333333) + (heads >> 2 & 0x33333333);
    heads = (heads + (heads >> 4)) & 0x0f0f0f0f;
    heads += heads >> 8;
    heads = (heads + (heads >> 16)) & 0x3f;
    const double sum = std::bit_cast<double>(std::bit_cast<uint64_t>(0x1p20) | heads << 32 | word >> 32);
    return (sum - (0x1p20 + 16.5)) * 0.35172622905632950;  // 1/√(8 + 1/12)
  }

  // It adds where bits() multiplies. On Sapphire Rapids that product would wait for the previous values' register.
  template <double value_of(uint64_t)>
  void fill(std::span<double> row) const {
    vectorised([first = key_, row] {
      uint64_t counter = first;
      for (double& x : row) {
        x = value_of(mix(counter));
        counter += counter_step;
      }
    });
  }

  uint64_t key_;
};

}  // namespace attest
