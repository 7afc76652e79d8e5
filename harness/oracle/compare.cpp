#include "oracle/compare.h"

#include "oracle/matrix.h"

namespace attest {
namespace {

constexpr double max_z = 8;

Shape index_of(const Index& shape, int64_t flat) {
  Shape index(4);
  for (size_t i = 4; i-- > 0; flat /= shape[i]) index[i] = flat % shape[i];
  return index;
}

double sign(double x) { return (x > 0) - (x < 0); }

double sigma_of(const Expected& expected, size_t i) {
  double coherent = 0;
  for (const auto& errors : expected.coherent) coherent += square(errors[i]);
  return std::sqrt(std::max(expected.variance[i], coherent));
}

double distinct_values(std::vector<double> values) {
  std::ranges::sort(values);
  return static_cast<double>(std::ranges::unique(values).begin() - values.begin());
}

double known_bias(const Expected& expected) {
  const auto bias_of = [&](auto error) {
    double sum = 0;
    for (size_t i = 0; i < expected.value.size(); ++i)
      sum += error(i) * sign(expected.value[i]) / sigma_of(expected, i);
    return std::abs(sum) / static_cast<double>(expected.value.size());
  };
  double bias = bias_of([&](size_t i) { return round_to(expected.dtype, expected.value[i]) - expected.value[i]; }) +
                bias_of([&](size_t i) { return expected.drift * expected.value[i]; });
  for (const auto& errors : expected.coherent) bias += bias_of([&](size_t i) { return errors[i]; });
  return bias;
}

}  // namespace

Comparison compare(const Expected& expected, std::span<const double> got) {
  Comparison result{{expected.name}};
  double worst_z = -1, sum_z2 = 0, sum_signed = 0;
  size_t worst = 0;
  for (size_t i = 0; i < got.size(); ++i) {
    ++result.judged;
    const double error = got[i] - expected.value[i];
    const double z = std::isfinite(got[i]) ? error / sigma_of(expected, i) : HUGE_VAL;
    if (std::abs(z) > worst_z) worst_z = std::abs(z), worst = i;
    if (!std::isfinite(got[i])) {
      ++result.wrongly_finite_or_not;
      continue;
    }
    result.beyond_bound += std::abs(z) > max_z;
    result.check.max_abs_error = std::max(result.check.max_abs_error, std::abs(error));
    sum_z2 += z * z;
    sum_signed += z * sign(expected.value[i]);
  }
  if (result.judged == 0) return result;

  // The terms that only loosen the bound come with the coherent errors, after the plain test has failed.
  const bool refined = !expected.coherent.empty();
  const auto count = static_cast<double>(result.judged);
  const double root_n = std::sqrt(refined ? distinct_values(expected.value) : count);
  TensorCheck& check = result.check;
  check.max_share = worst_z / max_z;
  check.rms_share = std::sqrt(sum_z2 / count) / (1.2 + 4 / root_n);
  if (size_of(expected.dtype) == 2) {
    check.bias_share = std::abs(sum_signed / count) / (0.25 + 6 / root_n + (refined ? known_bias(expected) : 0));
  }
  check.worst = {index_of(expected.shape, worst), got[worst], expected.value[worst], max_z * sigma_of(expected, worst)};
  return result;
}

}  // namespace attest
