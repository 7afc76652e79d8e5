#pragma once

#include "sdk/worker.h"

namespace attest {

/// A call of a worker that has the feature `packed`, in one form for packed keys, tables and lists.
struct ServingStep {
  struct Sequence {
    int64_t first_query = 0;  ///< Its first row of q and out.
    int64_t queries = 0;
    int64_t keys = 0;       ///< With those of its own queries.
    int64_t first_key = 0;  ///< Its first row of k and v, if they are not paged.
    std::vector<int64_t> pages;
  };

  HostTensor q, out;  ///< [T,H,D]
  HostTensor k, v;    ///< [pages,page_size,Hkv,D], or [Tk,Hkv,D] if `page_size` is 0.
  /// Under `new_keys`: the keys of the queries, in the rows of q. The pools then lack them.
  std::optional<HostTensor> new_k, new_v;
  std::optional<HostTensor> lse;  ///< [H,T]
  /// Under `block_lists`: [T,Hkv,width], the blocks of `sparse_block` keys that each query sees, padded with -1.
  std::optional<HostTensor> block_indices;
  int64_t sparse_block = 0;
  /// Under `descale`: [B,Hkv]. That tensor then holds codes, which is also what key() and value() give.
  std::optional<HostTensor> q_descale, k_descale, v_descale;
  std::vector<Sequence> sequences;

  int64_t q_heads = 0, kv_heads = 0, head_dim = 0, v_head_dim = 0, page_size = 0;
  double scale = 1;

  int64_t kv_head(int64_t q_head) const { return q_head / (q_heads / kv_heads); }
  /// One element of a sequence's key or value, wherever it lies.
  double key(const Sequence& sequence, int64_t position, int64_t head, int64_t column) const;
  double value(const Sequence& sequence, int64_t position, int64_t head, int64_t column) const;
};

/// It lists `out` and `lse` as produced.
ServingStep read_step(Task& task);

}  // namespace attest
