#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "protocol/enum_names.h"

// Element types, and their exact conversion from and to double.
namespace attest {

enum class DType { f64, f32, f16, bf16, e4m3, e5m2, e4m3fnuz, e5m2fnuz, i8, i4, boolean, i32 };

struct DTypeTraits {
  DType value;
  std::string_view name;
  std::string_view torch_name;  ///< People may type this too.
  int64_t bytes;
  // The rest is for floating-point types: a sign, an exponent and a fraction, as in IEEE 754.
  int fraction_bits = 0;
  int min_exponent = 0;  ///< Of a normal value.
  double largest = std::numeric_limits<double>::max();
  bool may_flush_subnormals = false;  ///< Sound hardware may take them for 0.
  DType accumulator = DType::f32;     ///< What sound kernels sum it in.
  std::byte nan_byte{0xff};           ///< Memory that is full of it reads as NaN.
  bool holds_codes = false;           ///< Its values need a scale. One beyond its range is stored as the largest.

  /// The fnuz types have their one NaN there.
  constexpr bool lacks_minus_zero() const { return nan_byte == std::byte{0x80}; }
  constexpr bool is_floating() const { return fraction_bits > 0; }
  constexpr bool is_a_dtype_of_cases() const { return is_floating() && !holds_codes; }
  /// Whether its own rounding outweighs that of the arithmetic.
  constexpr bool is_narrow() const { return is_floating() && accumulator != value; }
};

/// The one declaration of each type.
constexpr DTypeTraits dtype_table[] = {
    {DType::f64, "f64", "float64", 8, 52, -1022, 0x1.fffffffffffffp1023, false, DType::f64},
    {DType::f32, "f32", "float32", 4, 23, -126, 0x1.fffffep127, true},
    {DType::f16, "f16", "float16", 2, 10, -14, 65504, false},
    {DType::bf16, "bf16", "bfloat16", 2, 7, -126, 0x1.fep127, true},
    {DType::e4m3, "e4m3", "float8_e4m3fn", 1, 3, -6, 448, false, DType::f32, std::byte{0xff}, true},
    {DType::e5m2, "e5m2", "float8_e5m2", 1, 2, -14, 57344, false, DType::f32, std::byte{0xff}, true},
    {DType::e4m3fnuz, "e4m3fnuz", "float8_e4m3fnuz", 1, 3, -7, 240, false, DType::f32, std::byte{0x80}, true},
    {DType::e5m2fnuz, "e5m2fnuz", "float8_e5m2fnuz", 1, 2, -15, 57344, false, DType::f32, std::byte{0x80}, true},
    // These two have no NaN, so their largest code stands in. i4 has one code in each byte.
    {DType::i8, "i8", "int8", 1, 0, 0, 127, false, DType::f32, std::byte{127}, true},
    {DType::i4, "i4", "int4", 1, 0, 0, 7, false, DType::f32, std::byte{7}, true},
    {DType::boolean, "bool", "bool", 1},
    {DType::i32, "i32", "int32", 4},
};

// A parameter holds a choice by its position.
static_assert(std::ranges::is_partitioned(dtype_table, &DTypeTraits::is_a_dtype_of_cases), "put those types first");

constexpr auto enum_names(DType) { return names_in_table(dtype_table); }
constexpr const DTypeTraits& traits_of(DType type) { return dtype_table[static_cast<size_t>(type)]; }
constexpr int64_t size_of(DType type) { return traits_of(type).bytes; }
constexpr double largest_finite(DType type) { return traits_of(type).largest; }

/// Rounds to nearest even, keeping `fraction_bits` down to the exponent `min_exponent`.
inline double round_to_bits(double x, int fraction_bits, int min_exponent) {
  const int64_t exponent = static_cast<int64_t>(std::bit_cast<uint64_t>(x) >> 52 & 0x7ff);
  // Adding 1.5·2^n pushes the unwanted bits off the end.
  const uint64_t shifted = std::max<int64_t>(exponent, 1023 + min_exponent) + 52 - fraction_bits;
  const double shifter = std::bit_cast<double>(shifted << 52 | uint64_t{1} << 51);
  return exponent > 1023 + 900 ? x : std::copysign((x + shifter) - shifter, x);
}

/// The nearest value of a floating-point type, in one rounding.
inline double round_to(DType type, double x) {
  if (type == DType::f32) return static_cast<float>(x);
  const DTypeTraits& traits = traits_of(type);
  if (!traits.is_narrow()) return x;
  const double rounded = round_to_bits(x, traits.fraction_bits, traits.min_exponent);
  return std::abs(rounded) > largest_finite(type) ? std::copysign(HUGE_VAL, x) : rounded;
}

namespace detail {

template <class T>
T read_as(const std::byte* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <class T>
void write_as(std::byte* at, T value) {
  std::memcpy(at, &value, sizeof value);
}

// These two go through float and use no 64-bit integer, so that loops over them vectorise. 112 is the difference
// between the exponent biases of float and float16.
inline double from_f16(uint16_t bits) {
  const int32_t rest = bits & 0x7fff;
  const float magnitude = rest < 0x400    ? static_cast<float>(rest) * 0x1p-24F
                          : rest < 0x7c00 ? std::bit_cast<float>((rest + (112 << 10)) << 13)
                          : rest > 0x7c00 ? NAN
                                          : HUGE_VALF;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(magnitude) | (bits & 0x8000U) << 16);
}

inline uint16_t to_f16(double x) {
  const auto bits = std::bit_cast<uint32_t>(static_cast<float>(round_to_bits(x, 10, -14)));
  const auto magnitude = static_cast<int32_t>(bits & 0x7fffffff);
  // The last bit of 0.5 is worth as much as that of a subnormal float16.
  const int32_t subnormal = std::bit_cast<int32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ff;
  const int32_t normal = std::min((magnitude >> 13) - (112 << 10), 0x7c00);
  return static_cast<uint16_t>((magnitude > 0x7f800000 ? 0x7e00
                                : normal < 0x400       ? subnormal
                                                       : normal) |
                               (bits >> 16 & 0x8000));
}

// Of a normal double. Unlike ldexp(), it is no call.
constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

// Any narrow type, from its traits. The common ones have quicker ways.
constexpr double from_bits(const DTypeTraits& traits, uint32_t bits) {
  const int sign_bit = static_cast<int>(8 * traits.bytes - 1);
  if (traits.lacks_minus_zero() && bits == 1U << sign_bit) return NAN;
  const uint32_t one = 1U << traits.fraction_bits, fraction = bits & (one - 1),
                 exponent = (bits & ((1U << sign_bit) - 1)) >> traits.fraction_bits;
  const int power = traits.min_exponent + static_cast<int>(std::max(exponent, 1U)) - 1 - traits.fraction_bits;
  double magnitude = (exponent == 0 ? fraction : one + fraction) * power_of_two(power);
  if (magnitude > traits.largest) magnitude = fraction == 0 ? HUGE_VAL : NAN;
  return bits >> sign_bit != 0 ? -magnitude : magnitude;
}

inline uint32_t to_bits(const DTypeTraits& traits, double x) {
  const uint32_t sign = 1U << (8 * traits.bytes - 1), one = 1U << traits.fraction_bits;
  const double magnitude = std::abs(round_to(traits.value, x));
  if (traits.lacks_minus_zero() && (std::isnan(x) || magnitude == 0)) return std::isnan(x) ? sign : 0;
  uint32_t bits = std::isnan(x) ? sign - 1 : sign - one;
  if (magnitude <= traits.largest) {
    const int exponent = magnitude == 0 ? traits.min_exponent : std::max(std::ilogb(magnitude), traits.min_exponent);
    bits = (exponent - traits.min_exponent) * one +
           static_cast<uint32_t>(magnitude * power_of_two(traits.fraction_bits - exponent));
  }
  return std::signbit(x) ? bits | sign : bits;
}

// The value of each byte, for each 8-bit floating-point type.
inline constexpr auto code_values = [] {
  std::array<std::array<float, 256>, std::size(dtype_table)> values{};
  for (const DTypeTraits& type : dtype_table) {
    for (uint32_t bits = 0; type.holds_codes && type.is_floating() && bits < 256; ++bits)
      values[static_cast<size_t>(type.value)][bits] = static_cast<float>(from_bits(type, bits));
  }
  return values;
}();

// It has no branch on the value, so that loops over it vectorise.
inline uint8_t to_code(const DTypeTraits& traits, double x) {
  const double within = x > traits.largest    ? traits.largest
                        : x < -traits.largest ? -traits.largest
                        : std::isnan(x)       ? 0
                                              : x;
  const int fraction = traits.fraction_bits, lowest = traits.is_floating() ? traits.min_exponent : 8;
  const auto rounded = static_cast<float>(round_to_bits(within, traits.is_floating() ? fraction : lowest, lowest));
  auto code = static_cast<int32_t>(rounded);
  if (traits.is_floating()) {
    const auto subnormal =
        static_cast<int32_t>(std::min(std::abs(rounded), 1.0F) * static_cast<float>(power_of_two(fraction - lowest)));
    const int32_t normal =
        (std::bit_cast<int32_t>(std::abs(rounded)) >> (23 - fraction)) - ((126 + lowest) << fraction);
    code = subnormal < 1 << fraction ? subnormal : normal;
    code |= std::bit_cast<int32_t>(rounded) < 0 && (code != 0 || !traits.lacks_minus_zero()) ? 0x80 : 0;
  }
  return static_cast<uint8_t>(std::isnan(x) ? static_cast<int32_t>(traits.nan_byte) : code);
}

}  // namespace detail

static_assert(std::ranges::count(dtype_table, 0, &DTypeTraits::fraction_bits) == 4,
              "load() and store() know only i8, i4, bool and i32");

inline double load(DType type, const std::byte* at) {
  using detail::read_as;
  if (type == DType::f64) return read_as<double>(at);
  if (type == DType::f32) return read_as<float>(at);
  if (type == DType::f16) return detail::from_f16(read_as<uint16_t>(at));
  if (type == DType::bf16) return std::bit_cast<float>(uint32_t{read_as<uint16_t>(at)} << 16);
  if (type == DType::boolean) return read_as<uint8_t>(at) != 0;
  if (type == DType::i32) return read_as<int32_t>(at);
  if (!traits_of(type).is_floating()) return read_as<int8_t>(at);
  if (traits_of(type).holds_codes) return detail::code_values[static_cast<size_t>(type)][read_as<uint8_t>(at)];
  return detail::from_bits(traits_of(type), size_of(type) == 1 ? read_as<uint8_t>(at) : read_as<uint16_t>(at));
}

inline void store(DType type, std::byte* at, double x) {
  using detail::write_as;
  if (type == DType::f64) return write_as<double>(at, x);
  if (type == DType::f32) return write_as(at, static_cast<float>(x));
  if (type == DType::f16) return write_as(at, detail::to_f16(x));
  if (type == DType::bf16)
    return write_as<uint16_t>(at, std::bit_cast<uint32_t>(static_cast<float>(round_to(type, x))) >> 16);
  if (type == DType::boolean) return write_as<uint8_t>(at, x != 0);
  if (type == DType::i32) return write_as(at, static_cast<int32_t>(x));
  if (traits_of(type).holds_codes) return write_as(at, detail::to_code(traits_of(type), x));
  const uint32_t bits = detail::to_bits(traits_of(type), x);
  return size_of(type) == 1 ? write_as<uint8_t>(at, bits) : write_as<uint16_t>(at, bits);
}

}  // namespace attest
