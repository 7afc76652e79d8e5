#include "oracle/compare.h"

#include "oracle/matrix.h"

namespace attest {
namespace {

double sign(double x) { return (x > 0) - (x < 0); }

double distinct_values(const Expected& expected, const std::vector<size_t>& positions) {
  std::vector<double> values;
  values.reserve(positions.size());
  // Values that agree to 30 bits are the same value but for the reference's own rounding.
  for (const size_t i : positions) values.push_back(round_to_bits(std::abs(expected.value[i]), 30, -1000));
  std::ranges::sort(values);
  return static_cast<double>(std::ranges::unique(values).begin() - values.begin());
}

double known_bias(const Expected& expected, const std::vector<size_t>& positions) {
  const auto bias_of = [&](auto error) {
    double sum = 0;
    for (const size_t i : positions) sum += error(i) * sign(expected.value[i]) / sigma_of(expected, i);
    return std::abs(sum) / static_cast<double>(positions.size());
  };
  const double largest = largest_finite(expected.dtype);
  double bias = bias_of([&](size_t i) {
                  return round_to(expected.dtype, std::clamp(expected.value[i], -largest, largest)) - expected.value[i];
                }) +
                bias_of([&](size_t i) { return expected.drift * expected.value[i]; });
  for (const auto& errors : expected.coherent) bias += bias_of([&](size_t i) { return errors[i]; });
  return bias;
}

}  // namespace

double sigma_of(const Expected& expected, size_t i) {
  double coherent = 0;
  for (const auto& errors : expected.coherent) coherent += square(errors[i]);
  return std::sqrt(std::max(expected.variance[i], coherent));
}

Comparison compare(const Expected& expected, std::span<const double> got, bool refined) {
  Comparison result{{expected.name}};
  TensorCheck& check = result.check;
  double count = 0, worst_z = -1, sum_z2 = 0, sum_signed = 0, sum_error2 = 0, sum_value2 = 0;
  size_t worst = 0;
  std::vector<size_t> measured;
  for (size_t i = 0; i < got.size(); ++i) {
    const Demand demand = expected.demand[i];
    const double value = expected.value[i], sigma = sigma_of(expected, i), error = got[i] - value;
    double z = HUGE_VAL;
    if (demand == Demand::anything) continue;
    if (demand == Demand::nonfinite) {
      if (!std::isfinite(got[i])) z = 0;
      result.lost_nonfinite += z != 0;
    } else if (!std::isfinite(got[i])) {
      const bool may_overflow =
          std::abs(value) + std::min(max_z * sigma, std::abs(value)) > largest_finite(expected.dtype);
      if (demand == Demand::value_or_nonfinite || may_overflow) continue;
      ++result.stray_nonfinite;
    } else {
      z = error / sigma;
      count += 1;
      sum_z2 += z * z;
      sum_signed += z * sign(value);
      sum_error2 += square(error);
      sum_value2 += square(value);
      check.max_abs_error = std::max(check.max_abs_error, std::abs(error));
      check.max_mixed_error = std::max(check.max_mixed_error, std::abs(error) / (1 + std::abs(value)));
      if (refined) measured.push_back(i);
    }
    ++result.judged;
    if (!(std::abs(z) <= max_z)) result.wrong.push_back(i);
    if (!(std::abs(z) <= worst_z)) worst_z = std::abs(z), worst = i;
  }
  if (result.judged == 0) return result;

  const Index index = expected.index_of(worst);
  check.max_share = worst_z / max_z;
  check.worst = {{index.begin(), index.end()},
                 got[worst],
                 expected.demand[worst] == Demand::nonfinite ? NAN : expected.value[worst],
                 max_z * sigma_of(expected, worst)};
  if (count == 0) return result;
  const double root_n = std::sqrt(refined ? distinct_values(expected, measured) : count);
  check.rms_share = std::sqrt(sum_z2 / count) / (1.2 + 4 / root_n);
  check.nmse = sum_error2 == 0 ? 0 : sum_error2 / sum_value2;
  if (size_of(expected.dtype) == 2) {
    check.bias_share =
        std::abs(sum_signed / count) / (0.25 + 6 / root_n + (refined ? known_bias(expected, measured) : 0));
  }
  return result;
}

}  // namespace attest
