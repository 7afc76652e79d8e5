#pragma once

#include "model/precision.h"
#include "model/quantisation.h"
#include "oracle/matrix.h"
#include "protocol/dtype.h"

namespace attest {

/// Raise it whenever outputs that passed could now fail, or the inputs of a case change: --reuse-passes relies on it.
constexpr int model_version = 2;

inline double error_of_rounding(DType type, double x) {
  const double error = round_to(type, x) - x;
  return std::abs(error) < HUGE_VAL ? error : 0;
}

inline double unit_roundoff(DType type) { return std::ldexp(1.0, -traits_of(type).fraction_bits - 1); }
inline double smallest_code(DType type) {
  return std::ldexp(1.0, traits_of(type).min_exponent - traits_of(type).fraction_bits);
}

/// Without the classes that cannot change this case's bound.
Precision effective_classes(const Case& c, Precision declared);

/// The constants of docs/error-model.md for one storage type and a lane's precision classes.
struct Roundoff {
  DType dtype;
  Precision classes;
  double u32;            ///< Unit roundoff of the accumulators.
  double r;              ///< Relative variance of one rounding to the storage type.
  double t;              ///< Absolute variance of one underflow.
  double r_product = 0;  ///< Relative variance of a product's operands, under `tf32`.
  double largest_sum;    ///< Where the accumulators overflow.

  /// The relative variance of a value that is widened to the storage type after its scale is applied.
  double r_widened = 0;
  int widened_operands = 0;           ///< How many of q and k are such values.
  std::optional<DType> q_codes;       ///< What the kernel may round q to, under `requantised_q`.
  std::optional<DType> weight_codes;  ///< The 8-bit type that it may round the weights to.
  double least_lift = 0;              ///< The factor by which it lifts them first, at least.

  Roundoff(const Case& c, const Precision& declared);

  explicit Roundoff(DType type, Precision declared = {}) : dtype(type), classes(std::move(declared)) {
    if (type == DType::f64 && has(PrecisionClass::f32_softmax)) type = DType::f32;
    const DTypeTraits& traits = traits_of(type);
    const double u = unit_roundoff(type);
    const double underflow =
        std::ldexp(1.0, traits.min_exponent - (traits.may_flush_subnormals ? 0 : traits.fraction_bits));
    // In float64 the reference rounds as much as the kernel, which doubles the variance.
    u32 = type == DType::f64 ? u * std::sqrt(2.0) : 0x1p-24;
    // Two operands, which some kernels truncate to 10 bits rather than round.
    if (dtype == DType::f32 && has(PrecisionClass::tf32)) r_product = 2 * square(0x1p-10) / 3;
    r = square(u) / 3 + r_product;
    t = square(std::max(underflow, negligible)) / 4;
    largest_sum = largest_finite(traits.accumulator);
  }

  bool has(PrecisionClass wanted) const { return classes.contains(wanted); }
  /// Relative variance of a sum of n terms: random error, plus the drift of matrix units that truncate.
  double acc(double n) const { return square(u32) * (n + square(n / 16)); }
  double drift(double n) const { return 2 * u32 * n / 16; }
  /// The relative variance of one of so many weights, but for the error of its score.
  double weight_variance(int64_t keys) const { return r_weight() + square(2 * u32 * (1 + std::log(keys))); }
  double r_weight() const { return weight_codes ? square(unit_roundoff(*weight_codes)) / 3 : r; }
  /// The distance between the smallest weights, as a share of the largest one.
  double weight_step() const { return weight_codes ? smallest_code(*weight_codes) / least_lift : 0; }
  /// The relative variance that the classes add to each term of q·k.
  double operand_variance() const {
    return r_product + (has(PrecisionClass::prescaled_q) ? r : 0) + widened_operands * r_widened +
           square(q_code_roundoff()) / 3;
  }
  /// Integer codes have a float16 scale.
  double q_code_roundoff() const {
    return q_codes ? unit_roundoff(traits_of(*q_codes).is_floating() ? *q_codes : DType::f16) : 0;
  }
  /// The largest relative error that is allowed in an element of q. A kernel may fold k's scale into it.
  double q_roundoff() const {
    const bool is_prescaled = has(PrecisionClass::prescaled_q) || widened_operands > 0;
    return (r_product > 0 ? 0x1p-10 : 0) + (is_prescaled ? std::sqrt(3 * (r - r_product)) : 0) + q_code_roundoff();
  }
  /// Under `prescaled_q`, a scale this close to a power of two rounds to that in every product with a stored value.
  double prescaling_gain(double scale) const {
    const double gain = std::abs(std::exp2(std::round(std::log2(std::abs(scale)))) / std::abs(scale) - 1);
    return has(PrecisionClass::prescaled_q) && gain < unit_roundoff(dtype) ? gain : 0;
  }
  double rounding_error(double x) const { return error_of_rounding(dtype, x); }
  Matrix rounding_errors(const Matrix& a) const;
  /// How many times a sum of that many tiles is stored and read back, under `stored_accumulators`. Without the cap,
  /// the class would excuse a sum that has stopped growing.
  double stored_roundings(int64_t tiles) const {
    return has(PrecisionClass::stored_accumulators) ? static_cast<double>(std::clamp<int64_t>(tiles, 1, 64) - 1) : 0;
  }
  /// How many times a sum of so many terms is rounded on its way, under `f16_accumulator`.
  double f16_roundings(double terms) const {
    return dtype == DType::f16 && has(PrecisionClass::f16_accumulator) ? std::max(terms - 1, 0.0) : 0;
  }
  /// As stored_roundings(), for dq, and for dk and dv.
  double stored_dq(const Case& c) const { return stored_roundings((c.kv_len + 511) / 512); }
  double stored_dkv(const Case& c) const { return stored_roundings(c.group() * ((c.q_len + 31) / 32)); }

  /// Weights below this count as 0, so that their squares stay clear of float64's slow subnormals.
  static constexpr double negligible = 0x1p-400;
};

}  // namespace attest
