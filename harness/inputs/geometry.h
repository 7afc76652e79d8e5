#pragma once

#include "inputs/tensor.h"
#include "model/case.h"

// The shapes of a case's tensors, and which keys a query can see.
namespace attest {

inline Index q_shape(const Case& c) { return {c.batch, c.q_heads, c.q_len, c.head_dim}; }
inline Index k_shape(const Case& c) { return {c.batch, c.kv_heads, c.kv_len, c.head_dim}; }
inline Index v_shape(const Case& c) { return {c.batch, c.kv_heads, c.kv_len, c.v_head_dim}; }
inline Index out_shape(const Case& c) { return {c.batch, c.q_heads, c.q_len, c.v_head_dim}; }
inline Index score_shape(const Case& c) { return {c.batch, c.q_heads, c.q_len, c.kv_len}; }

struct KeyRange {
  int64_t begin = 0;
  int64_t end = 0;

  bool contains(int64_t key) const { return key >= begin && key < end; }
};

/// The keys that a query can see before any explicit mask applies.
inline KeyRange visible_keys(const Case& c, int64_t query) {
  if (c.causal == Causal::none) return {0, c.kv_len};
  const int64_t diagonal = query + (c.causal == Causal::bottom_right ? c.kv_len - c.q_len : 0);
  return {0, std::clamp<int64_t>(diagonal + 1, 0, c.kv_len)};
}

}  // namespace attest
