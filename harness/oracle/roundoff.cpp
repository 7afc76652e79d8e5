#include "oracle/roundoff.h"

namespace attest {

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
  if (!c.backward) declared.erase(PrecisionClass::stored_accumulators);
  if (c.softcap == 0) declared.erase(PrecisionClass::fast_tanh);
  if (c.dtype != DType::f16) declared.erase(PrecisionClass::f16_accumulator);
  return declared;
}

}  // namespace attest
