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

/// What a stretch of elements adds, if all of them are held to a value.
struct Stretch {
  ErrorSums sums;
  double worst_z = 0;
  double max_abs_error = 0;
  double max_mixed_error = 0;

  bool passes() const { return worst_z <= max_z && std::isfinite(sums.z2); }
};

Stretch sum_up(const double* got, const double* value, const double* variance, int64_t count) {
  return vectorised([=] {
    double z2 = 0, signed_z = 0, error2 = 0, value2 = 0, worst = 0, max_abs = 0, max_mixed = 0;
#pragma omp simd reduction(+ : z2, signed_z, error2, value2) reduction(max : worst, max_abs, max_mixed)
    for (int64_t i = 0; i < count; ++i) {
      const double x = value[i], error = got[i] - x, z = error / std::sqrt(variance[i]);
      const double size = std::abs(error), mixed = size / (1 + std::abs(x));
      z2 += z * z;
      signed_z += x > 0 ? z : x < 0 ? -z : 0;
      error2 += error * error;
      value2 += x * x;
      worst = std::abs(z) > worst ? std::abs(z) : worst;
      max_abs = size > max_abs ? size : max_abs;
      max_mixed = mixed > max_mixed ? mixed : max_mixed;
    }
    return Stretch{{static_cast<double>(count), z2, signed_z, error2, value2}, worst, max_abs, max_mixed};
  });
}

class Comparer {
 public:
  Comparer(const Expected& expected, std::span<const double> got, bool refined)
      : expected_(expected), got_(got), refined_(refined), result_{{expected.name}} {}

  Comparison run() {
    constexpr size_t stretch = 1024;
    for (size_t first = 0; first < got_.size(); first += stretch) {
      const size_t end = std::min(first + stretch, got_.size());
      if (add_at_once(first, end)) continue;
      for (size_t i = first; i < end; ++i) add(i);
    }
    if (result_.judged > 0) conclude();
    return std::move(result_);
  }

 private:
  // Nearly every stretch is plain and right.
  bool add_at_once(size_t first, size_t end) {
    Demand highest = Demand::value;
    for (size_t i = first; i < end; ++i) raise(highest, expected_.demand[i]);
    if (refined_ || !expected_.coherent.empty() || highest != Demand::value) return false;
    const Stretch part = sum_up(&got_[first], &expected_.value[first], &expected_.variance[first], end - first);
    if (!part.passes()) return false;
    add(part.sums, part.max_abs_error, part.max_mixed_error);
    result_.judged += end - first;
    for (size_t i = first; i < end && !(part.worst_z <= worst_z_); ++i)
      note_z(i, (got_[i] - expected_.value[i]) / sigma_of(expected_, i));
    return true;
  }

  void add(size_t i) {
    const Demand demand = expected_.demand[i];
    const double value = expected_.value[i], sigma = sigma_of(expected_, i), error = got_[i] - value;
    double z = HUGE_VAL;
    if (demand == Demand::anything || (demand == Demand::not_nan && !std::isnan(got_[i]))) return;
    if (demand == Demand::not_nan) {
      ++result_.stray_nonfinite;
    } else if (demand == Demand::nonfinite) {
      if (!std::isfinite(got_[i])) z = 0;
      result_.lost_nonfinite += z != 0;
    } else if (!std::isfinite(got_[i])) {
      const bool may_overflow =
          std::abs(value) + std::min(max_z * sigma, std::abs(value)) > largest_finite(expected_.dtype);
      if (demand == Demand::value_or_nonfinite || may_overflow) return;
      ++result_.stray_nonfinite;
    } else {
      z = error / sigma;
      add({1, z * z, z * sign(value), square(error), square(value)}, std::abs(error),
          std::abs(error) / (1 + std::abs(value)));
      if (refined_) measured_.push_back(i);
    }
    ++result_.judged;
    if (!(std::abs(z) <= max_z)) result_.wrong.push_back(i);
    note_z(i, z);
  }

  void add(const ErrorSums& more, double abs_error, double mixed_error) {
    sums_ = {sums_.count + more.count, sums_.z2 + more.z2, sums_.signed_z + more.signed_z, sums_.error2 + more.error2,
             sums_.value2 + more.value2};
    result_.check.max_abs_error = std::max(result_.check.max_abs_error, abs_error);
    result_.check.max_mixed_error = std::max(result_.check.max_mixed_error, mixed_error);
  }

  void note_z(size_t i, double z) {
    if (std::abs(z) <= worst_z_) return;
    worst_z_ = std::abs(z);
    worst_ = i;
  }

  void conclude() {
    TensorCheck& check = result_.check;
    const Index index = expected_.index_of(worst_);
    check.max_share = worst_z_ / max_z;
    if (!result_.wrong.empty())
      check.wrong = static_cast<double>(result_.wrong.size()) / static_cast<double>(result_.judged);
    const Demand demand = expected_.demand[worst_];
    check.worst = {{index.begin(), index.end()},
                   got_[worst_],
                   demand == Demand::nonfinite ? NAN
                   : demand == Demand::not_nan ? -HUGE_VAL
                                               : expected_.value[worst_],
                   max_z * sigma_of(expected_, worst_)};
    if (sums_.count == 0) return;
    set_mean_shares(check, expected_.dtype, sums_, refined_ ? distinct_values(expected_, measured_) : sums_.count,
                    refined_ && traits_of(expected_.dtype).is_narrow() ? known_bias(expected_, measured_) : 0);
  }

  const Expected& expected_;
  std::span<const double> got_;
  bool refined_;
  Comparison result_;
  ErrorSums sums_;
  double worst_z_ = -1;
  size_t worst_ = 0;
  std::vector<size_t> measured_;
};

}  // namespace

double sigma_of(const Expected& expected, size_t i) {
  double coherent = 0;
  for (const auto& errors : expected.coherent) coherent += square(errors[i]);
  return std::sqrt(std::max(expected.variance[i], coherent));
}

void set_mean_shares(TensorCheck& check, DType dtype, const ErrorSums& sums, double distinct, double known_bias) {
  const double root_n = std::sqrt(distinct);
  check.rms_share = std::sqrt(sums.z2 / sums.count) / (1.2 + 4 / root_n);
  check.nmse = sums.error2 == 0 ? 0 : sums.error2 / sums.value2;
  if (traits_of(dtype).is_narrow())
    check.bias_share = std::abs(sums.signed_z / sums.count) / (0.25 + 6 / root_n + known_bias);
}

Comparison compare(const Expected& expected, std::span<const double> got, bool refined) {
  return Comparer(expected, got, refined).run();
}

}  // namespace attest
