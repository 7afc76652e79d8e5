#pragma once

#include "sdk/worker.h"

namespace attest {

/// A call in one form for both ops: every tensor is [B,H,S,D], with the strides that the case gave it.
struct Attention {
  HostTensor q, k, v, out;         ///< With a cache, k and v are its rows up to the last new token.
  std::optional<HostTensor> mask;  ///< [B,H,q_len,kv_len], with stride 0 where it is broadcast.
  /// With a cache: the tokens that the kernel must first write to k and v, from row `start_pos`.
  std::optional<HostTensor> new_k, new_v;
  int64_t start_pos = 0;

  int64_t batch = 0, q_heads = 0, kv_heads = 0, q_len = 0, kv_len = 0, head_dim = 0, v_head_dim = 0;
  double scale = 1;
  int64_t diagonal = 0;  ///< Query i sees the keys up to i + diagonal. Without a causal mask that is all of them.

  int64_t kv_head(int64_t q_head) const { return q_head / (q_heads / kv_heads); }
  /// What masks add to a scaled score: minus infinity for a hidden key.
  double bias(int64_t b, int64_t h, int64_t query, int64_t key) const;
};

/// For a worker whose features are among backward, bottom_right, causal_with_mask and kv_cache. It lists `out` and the
/// caches as produced. Throws std::invalid_argument if the tensors do not fit together.
Attention read_attention(Task& task);

}  // namespace attest
