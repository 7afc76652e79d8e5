#include "oracle/roundoff.h"

namespace attest {

Roundoff::Roundoff(const Case& c, const Precision& declared) : Roundoff(c.dtype, declared) {
  if (!c.is_quantised()) return;
  const DType codes = cache_type(c);
  const bool is_fp8 = traits_of(codes).is_floating();
  r_widened = r;
  widened_operands = c.q_quant ? 2 : 1;
  if (has(PrecisionClass::requantised_q) && !c.q_quant) q_codes = is_fp8 ? codes : DType::i8;
  if (is_fp8 && (c.q_quant || has(PrecisionClass::fp8_weights))) weight_codes = codes;
  least_lift = largest_finite(codes) < 256 ? 128 : 256;
}

Matrix Roundoff::rounding_errors(const Matrix& a) const {
  Matrix errors;
  with_constant(dtype, [&](auto type) {
    errors = tabulate(a.rows, a.columns, [&](int64_t i) {
      return [type, row = a[i]](int64_t j) { return error_of_rounding(type(), row[j]); };
    });
  });
  return errors;
}

Precision effective_classes(const Case& c, Precision declared) {
  if (c.dtype != DType::f32) declared.erase(PrecisionClass::tf32);
  if (c.dtype != DType::f64) declared.erase(PrecisionClass::f32_softmax);
  if (!c.backward) declared.erase(PrecisionClass::stored_accumulators);
  if (c.softcap == 0) declared.erase(PrecisionClass::fast_tanh);
  if (c.dtype != DType::f16) declared.erase(PrecisionClass::f16_accumulator);
  for (const auto of_codes :
       {PrecisionClass::requantised_q, PrecisionClass::fp8_weights, PrecisionClass::rounded_scales}) {
    if (!c.is_quantised()) declared.erase(of_codes);
  }
  return declared;
}

}  // namespace attest
