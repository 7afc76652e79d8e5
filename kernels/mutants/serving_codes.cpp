#include "serving_codes.h"

namespace attest::mutants {

using enum Slip;

Codes::Codes(const ServingDesign& design, const ServingStep& step, int64_t sequence, int64_t kv_head)
    : design_(design),
      step_(step),
      sequence_(sequence),
      type_(traits_of(step.k.dtype)),
      k_scale_(scale_in(step.k_descale, sequence, has(k_scale_of_first_head) ? 0 : kv_head)),
      v_scale_(scale_in(step.v_descale, has(v_scale_of_first_sequence) ? 0 : sequence, kv_head)) {
  if (has(scales_swapped)) std::swap(k_scale_, v_scale_);
}

float Codes::scale_in(const std::optional<HostTensor>& scales, int64_t sequence, int64_t head) const {
  if (!scales) return 1;
  const double scale =
      has(scales_transposed) ? scales->at({0, head * scales->shape[0] + sequence}) : scales->at({sequence, head});
  return static_cast<float>(has(scales_as_powers_of_two) ? std::exp2(std::round(std::log2(scale))) : scale);
}

float Codes::loaded(double code, float scale) const {
  if (has(subnormal_codes_flushed) && type_.is_floating() && std::abs(code) < std::ldexp(1.0, type_.min_exponent))
    code = 0;
  if (has(top_binade_is_nan) && type_.value == DType::e4m3 && std::abs(code) >= 256) code = NAN;
  if (has(int8_read_unsigned) && type_.value == DType::i8 && code < 0) code += 256;
  return static_cast<float>(design_.widens_codes ? round_to(step_.out.dtype, code * scale) : code);
}

float Codes::q(double stored, int64_t q_head) const {
  // bfloat16 has the range for it.
  if (design_.folds_into_q && step_.out.dtype == DType::bf16)
    return static_cast<float>(round_to(DType::bf16, stored * scale_of_scores(q_head)));
  const bool is_rounded = (design_.is_all_8_bit || has(undeclared_fp8_q)) && !step_.q_descale && type_.is_floating();
  // As if each row had a power of two for its scale.
  return static_cast<float>(is_rounded ? round_to_bits(stored, type_.fraction_bits, -126) : stored);
}

float Codes::score_factor(int64_t q_head) const {
  return design_.folds_into_q && step_.out.dtype == DType::bf16 ? 1 : scale_of_scores(q_head);
}

float Codes::scale_of_scores(int64_t q_head) const {
  const int64_t head = has(q_scale_by_query_head) ? q_head % step_.kv_heads : step_.kv_head(q_head);
  return scale_in(step_.q_descale, sequence_, head) * (design_.widens_codes ? 1 : k_scale_);
}

bool Codes::has_fp8_weights() const {
  const bool is_wanted = step_.q_descale || design_.is_all_8_bit || has(undeclared_fp8_weights);
  return is_wanted && !design_.widens_codes && type_.holds_codes && type_.is_floating();
}

float Codes::lift() const {
  if (!has_fp8_weights() || has(weights_not_lifted)) return 1;
  if (has(lift_saturates)) return 512;
  return static_cast<float>(design_.lifts_to_top ? type_.largest : type_.largest < 256 ? 128 : 256);
}

float Codes::rounded_weight(float weight) const {
  if (!has_fp8_weights())
    return design_.rounds_weights ? static_cast<float>(round_to(step_.out.dtype, weight)) : weight;
  const float lifted = std::min(weight * lift(), static_cast<float>(type_.largest));
  if (has(weights_truncated_to_8_bits))
    return std::bit_cast<float>(std::bit_cast<uint32_t>(lifted) & 0xfff00000) / lift();
  return static_cast<float>(round_to(type_.value, lifted)) / lift();
}

}  // namespace attest::mutants
