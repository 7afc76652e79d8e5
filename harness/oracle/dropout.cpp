#include "oracle/dropout.h"

#include "base/format.h"

namespace attest {
namespace {

constexpr double max_chance_z = 7;
constexpr double rate_step = 1.0 / 256;  // Kernels compare one random byte with the rate.

struct Agreement {
  double sum = 0;
  double pairs = 0;

  void add(double one, double other) {
    sum += one * other;
    pairs += one * other != 0;
  }

  // The constant covers few pairs, or a low rate, where the sum is far from normal.
  bool beyond_chance(double kept) const {
    return std::abs(sum) > max_chance_z * kept * (1 - kept) * std::sqrt(pairs) + 12;
  }
};

// The mask's entries less their mean, and 0 where unseen.
struct Centred {
  Index shape;
  std::vector<float> values;
  double count = 0;
  double kept = 0;

  explicit Centred(const DropoutMask& mask) : shape(mask.keep.shape) {
    std::vector<double> keep(shape[3]), seen(shape[3]);
    for_each_row(shape, [&](int64_t b, int64_t h, int64_t s) {
      mask.keep.read_row(b, h, s, keep);
      mask.seen.read_row(b, h, s, seen);
      for (size_t j = 0; j < keep.size(); ++j) {
        values.push_back(seen[j] != 0 ? static_cast<float>(keep[j]) : NAN);
        count += seen[j];
        kept += seen[j] * keep[j];
      }
    });
    kept /= std::max(count, 1.0);
    for (float& x : values) x = std::isnan(x) ? 0 : x - static_cast<float>(kept);
  }

  /// Whether entries `lag` apart along one dimension agree, or disagree, too often.
  bool correlated(size_t dimension, int64_t lag) const {
    int64_t stride = 1;
    for (size_t inner = dimension + 1; inner < 4; ++inner) stride *= shape[inner];
    const int64_t period = stride * shape[dimension], distance = stride * lag;
    Agreement agreement;
    for (int64_t start = 0; start < std::ssize(values); start += period) {
      for (int64_t i = start; i + distance < start + period; ++i) agreement.add(values[i], values[i + distance]);
    }
    return agreement.beyond_chance(kept);
  }
};

}  // namespace

std::string dropout_fault(const DropoutMask& mask, double rate) {
  const Centred centred(mask);
  const double dropped = 1 - centred.kept;
  if (std::abs(dropped - rate) >
      max_chance_z * std::sqrt(rate * (1 - rate) / centred.count) + 12 / centred.count + rate_step) {
    return formatted("dropout: {:.4f} of the weights are dropped, expected {}", dropped, rate);
  }
  constexpr const char* nouns[] = {"batches", "heads", "rows", "keys"};
  for (size_t dimension = 0; dimension < 4; ++dimension) {
    for (int64_t lag = 1; lag < centred.shape[dimension]; lag += lag < 4 ? 1 : lag) {
      if (centred.correlated(dimension, lag))
        return formatted("dropout: {} {} apart do not have independent masks", nouns[dimension], lag);
    }
  }
  return "";
}

bool correlated(const DropoutMask& one, const DropoutMask& other) {
  const Centred first(one), second(other);
  Agreement agreement;
  for (size_t i = 0; i < first.values.size(); ++i) agreement.add(first.values[i], second.values[i]);
  return agreement.beyond_chance((first.kept + second.kept) / 2);
}

}  // namespace attest
