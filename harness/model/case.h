#pragma once

#include "protocol/messages.h"

namespace attest {

enum class Op { sdpa };
constexpr auto enum_names(Op) { return name_list("sdpa"); }

enum class Mask { none, boolean, additive };
constexpr auto enum_names(Mask) { return name_list("none", "bool", "float"); }

enum class Pattern { normal };
constexpr auto enum_names(Pattern) { return name_list("normal"); }

/// One attention problem. The initial values are the fixed defaults, which case ids rely on: never change one.
/// parameters.cpp describes each field.
struct Case {
  Op op = Op::sdpa;
  int64_t batch = 1;
  int64_t q_heads = 2;
  int64_t kv_heads = 2;
  int64_t q_len = 16;
  int64_t kv_len = 16;
  int64_t head_dim = 64;
  int64_t v_head_dim = 64;
  DType dtype = DType::f32;
  Causal causal = Causal::none;
  Mask mask = Mask::none;
  double scale = 0.125;
  Pattern inputs = Pattern::normal;
  int64_t seed = 0;

  bool operator==(const Case&) const = default;

  double default_scale() const { return head_dim == 0 ? 1 : 1 / std::sqrt(static_cast<double>(head_dim)); }
  /// Query heads per KV head.
  int64_t group() const { return kv_heads == 0 ? 1 : q_heads / kv_heads; }
};

}  // namespace attest
