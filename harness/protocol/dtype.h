#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "protocol/enum_names.h"

// Element types, and their exact conversion from and to double.
namespace attest {

enum class DType { f64, f32, f16, bf16, boolean, i32 };
constexpr auto enum_names(DType) { return name_list("f64", "f32", "f16", "bf16", "bool", "i32"); }

constexpr int64_t size_of(DType type) { return std::array{8, 4, 2, 2, 1, 4}[static_cast<size_t>(type)]; }

constexpr double largest_finite(DType type) {
  if (type == DType::f16) return 65504;
  if (type == DType::bf16) return 0x1.fep127;
  return type == DType::f32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
}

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
  if (type != DType::f16 && type != DType::bf16) return x;
  const double rounded = type == DType::f16 ? round_to_bits(x, 10, -14) : round_to_bits(x, 7, -126);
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

}  // namespace detail

inline double load(DType type, const std::byte* at) {
  using detail::read_as;
  switch (type) {
    case DType::f64:
      return read_as<double>(at);
    case DType::f32:
      return read_as<float>(at);
    case DType::f16:
      return detail::from_f16(read_as<uint16_t>(at));
    case DType::bf16:
      return std::bit_cast<float>(uint32_t{read_as<uint16_t>(at)} << 16);
    case DType::boolean:
      return read_as<uint8_t>(at) != 0;
    case DType::i32:
      return read_as<int32_t>(at);
  }
  return NAN;
}

inline void store(DType type, std::byte* at, double x) {
  using detail::write_as;
  switch (type) {
    case DType::f64:
      return write_as<double>(at, x);
    case DType::f32:
      return write_as(at, static_cast<float>(x));
    case DType::f16:
      return write_as(at, detail::to_f16(x));
    case DType::bf16:
      return write_as<uint16_t>(at, std::bit_cast<uint32_t>(static_cast<float>(round_to(type, x))) >> 16);
    case DType::boolean:
      return write_as<uint8_t>(at, x != 0);
    case DType::i32:
      return write_as(at, static_cast<int32_t>(x));
  }
}

}  // namespace attest
