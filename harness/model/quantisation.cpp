#include "model/quantisation.h"

#include "base/format.h"

namespace attest {

std::string Format::text() const {
  if (kv == Quant::none || has_block_scales(kv)) return name_of(kv);
  return formatted("{}{}/{}", name_of(kv), with_q ? "+q" : "", name_of(descale));
}

DType cache_type(const Case& c) {
  switch (c.kv_quant) {
    case Quant::none:
      break;
    case Quant::e4m3:
      return DType::e4m3;
    case Quant::e5m2:
      return DType::e5m2;
    case Quant::e4m3fnuz:
      return DType::e4m3fnuz;
    case Quant::e5m2fnuz:
      return DType::e5m2fnuz;
    case Quant::int8:
    case Quant::q8_0:
      return DType::i8;
    case Quant::q4_0:
      return DType::i4;
  }
  return c.dtype;
}

}  // namespace attest
