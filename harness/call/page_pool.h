#pragma once

#include "call/request.h"
#include "inputs/problem.h"

namespace attest {

/// A problem's keys and values in shuffled pages, as an engine keeps them.
class PagePool {
 public:
  struct Style {
    bool is_tokens_first = false;  ///< [pages, page_size, heads, size], not [pages, heads, page_size, size].
    bool lacks_new_keys = false;   ///< It holds only the keys from before the step's own queries.
    bool may_free_pages = true;
  };

  PagePool(const Problem& problem, Style style);

  /// Sets `k`, `v` and `block_table`.
  void add_with_table(Request& request) const;
  /// Sets `k`, `v`, `kv_indptr`, `kv_indices` and `kv_last_page_len`.
  void add_with_lists(Request& request) const;
  /// Sets `k_scale_cache` and `v_scale_cache`, which have a scale for each slot and head.
  void add_token_scales(const Problem& problem, Request& request) const;
  /// How many keys a row of the table has room for.
  int64_t capacity() const { return width_ * case_.page_size; }

 private:
  int64_t assign_pages(bool may_free_pages);
  void allocate_pools(int64_t pages, bool is_tokens_first);
  void fill_unused_slots(const Tensor& pool) const;
  void store(const Tensor& values, const Tensor& pool) const;
  double id_of(int64_t page) const { return static_cast<double>(k_.untouched_pages + page); }

  const Case& case_;
  std::vector<int64_t> stored_keys_;
  std::vector<std::vector<int64_t>> pages_;  ///< Of each sequence.
  int64_t unowned_page_ = 0;                 ///< Where the entries point that a kernel has no use for.
  int64_t width_ = 1;
  Operand k_, v_;
};

}  // namespace attest
