#pragma once

#include "inputs/tensor.h"
#include "model/case.h"

// The shapes of a case's tensors, and which keys a query can see.
namespace attest {

inline Index q_shape(const Case& c) { return {c.batch, c.q_heads, c.q_len, c.head_dim}; }
inline Index k_shape(const Case& c) { return {c.batch, c.kv_heads, c.kv_len, c.head_dim}; }
inline Index v_shape(const Case& c) { return {c.batch, c.kv_heads, c.kv_len, c.v_head_dim}; }
inline Index out_shape(const Case& c) { return {c.batch, c.q_heads, c.q_len, c.v_head_dim}; }
inline Index lse_shape(const Case& c) { return {c.batch, c.q_heads, c.q_len, 1}; }
inline Index score_shape(const Case& c) { return {c.batch, c.q_heads, c.q_len, c.kv_len}; }
/// With 1 for each dimension that is broadcast or absent.
Index mask_shape(const Case& c);
inline DType lse_dtype(const Case& c) { return traits_of(c.dtype).accumulator; }

/// Of one sequence of the batch; with `varlen`, the rest of its rows are padding.
Lengths sequence_lengths(const Case& c, int64_t batch);

std::vector<Lengths> all_lengths(const Case& c);

/// The key at a query's own position, from which causality, windows and ALiBi count.
int64_t diagonal(const Case& c, int64_t batch, int64_t query);

struct KeyRange {
  int64_t begin = 0;
  int64_t end = 0;

  int64_t size() const { return end - begin; }
  bool contains(int64_t key) const { return key >= begin && key < end; }
};

/// The keys that a query can see before any explicit mask applies. `shift` moves the diagonal.
KeyRange visible_keys(const Case& c, int64_t batch, int64_t query, int64_t shift = 0);

}  // namespace attest
