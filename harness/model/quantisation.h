#pragma once

#include "model/case.h"

namespace attest {

/// How a case's tensors are quantised, if at all.
struct Format {
  Quant kv = Quant::none;
  bool with_q = false;
  Descale descale = Descale::sequence;

  auto operator<=>(const Format&) const = default;
  /// Such as "none", "e4m3/sequence" or "e4m3+q/tensor".
  std::string text() const;
};

inline Format format_of(const Case& c) { return {c.kv_quant, c.q_quant, c.descale}; }

/// ggml's formats have a float16 scale for each block of so many values.
constexpr int64_t scaled_block = 32;
inline bool has_block_scales(Quant quant) { return quant == Quant::q8_0 || quant == Quant::q4_0; }
inline bool can_quantise_q(Quant quant) { return quant == Quant::e4m3 || quant == Quant::e4m3fnuz; }

/// The type in which a case's k and v are stored.
DType cache_type(const Case& c);

}  // namespace attest
