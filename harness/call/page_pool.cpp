#include "call/page_pool.h"

#include <numeric>

#include "call/padding.h"
#include "inputs/random.h"
#include "model/quantisation.h"

namespace attest {
namespace {

int64_t ceiling(int64_t a, int64_t b) { return (a + b - 1) / b; }

int64_t untouched_pages(PageIds ids, int64_t page_elements) {
  if (ids == PageIds::high) return 1 << 16;
  if (ids == PageIds::low) return 0;
  // Such a multiple keeps the pool's alignment.
  return ceiling(ceiling(int64_t{1} << 31, page_elements), guard_bytes) * guard_bytes;
}

}  // namespace

PagePool::PagePool(const Problem& problem, Style style) : case_(problem.c) {
  for (const auto [queries, keys] : all_lengths(case_))
    stored_keys_.push_back(style.lacks_new_keys ? keys - queries : keys);
  allocate_pools(assign_pages(style.may_free_pages), style.is_tokens_first);
  store(problem.k, k_.tensor);
  if (case_.pool != Pool::latent) store(problem.v, v_.tensor);
}

// Returns how many pages the pool has.
int64_t PagePool::assign_pages(bool may_free_pages) {
  const int64_t size = case_.page_size;
  int64_t count = 2;  // The unowned page, and one that no table names.
  std::map<int64_t, int64_t> shared;
  for (int64_t b = 0; b < case_.batch; ++b) {
    const int64_t freed = case_.freed_pages && may_free_pages ? (diagonal(case_, b, 0) - case_.window_left) / size : 0;
    std::vector<int64_t>& pages = pages_.emplace_back(ceiling(stored_keys_[b], size), unowned_page_);
    for (int64_t i = std::max<int64_t>(freed, 0); i < std::ssize(pages); ++i) {
      const bool is_shared = (i + 1) * size <= std::min(case_.shared_prefix, stored_keys_[b]);
      if (is_shared && !shared.contains(i)) shared[i] = count++;
      pages[i] = is_shared ? shared[i] : count++;
    }
    width_ = std::max(width_, std::ssize(pages));
  }
  width_ += case_.spare_columns;

  std::vector<int64_t> places(count);
  std::iota(places.begin(), places.end(), 0);
  const RandomRow random(case_.seed, Stream::pages, count, 0, 0);
  for (int64_t i = count - 1; i > 0; --i) std::swap(places[i], places[random.below(i + 1, i)]);
  unowned_page_ = places[unowned_page_];
  for (std::vector<int64_t>& pages : pages_) {
    for (int64_t& page : pages) page = places[page];
  }
  return count;
}

void PagePool::allocate_pools(int64_t pages, bool is_tokens_first) {
  const Case& c = case_;
  const bool lies_tokens_first = is_tokens_first != (c.pool == Pool::transposed);
  const auto pool_of = [&](int64_t size) {
    return Tensor::unwritten(cache_type(c), {pages, c.kv_heads, c.page_size, size},
                             lies_tokens_first ? std::array{0, 2, 1, 3} : std::array{0, 1, 2, 3});
  };
  Tensor k = pool_of(c.head_dim), v = c.pool == Pool::latent ? k : pool_of(c.v_head_dim);
  v.shape[3] = c.v_head_dim;
  if (c.pool == Pool::fused || c.k_layout == Layout::packed) {
    v.offset = k.strides[0];
    k.strides[0] = v.strides[0] = k.strides[0] + v.strides[0];
    k.storage = v.storage = Tensor::contiguous(cache_type(c), {1, 1, pages, k.strides[0]}).storage;
  }
  const int64_t untouched = untouched_pages(c.page_ids, std::min(k.strides[0], v.strides[0]));
  const Form form = is_tokens_first ? tokens_first : Operand().form;
  k_ = {k, form, untouched};
  v_ = {v, form, untouched};
}

void PagePool::fill_unused_slots(const Tensor& pool) const {
  std::vector<int64_t> used(pool.shape[0]);
  for (int64_t b = 0; b < case_.batch; ++b) {
    for (int64_t i = 0; i < std::ssize(pages_[b]); ++i)
      used[pages_[b][i]] = std::min(case_.page_size, stored_keys_[b] - i * case_.page_size);
  }
  used[unowned_page_] = 0;
  for (int64_t page = 0; page < pool.shape[0]; ++page) {
    if (used[page] == case_.page_size) continue;
    Tensor slots = pool;
    slots.offset += page * pool.strides[0] + used[page] * pool.strides[2];
    slots.shape = {1, pool.shape[1], case_.page_size - used[page], pool.shape[3]};
    fill_with_unused(slots, case_);
  }
}

void PagePool::store(const Tensor& values, const Tensor& pool) const {
  fill_unused_slots(pool);
  const auto store_row = [&](int64_t b, int64_t h, int64_t s, std::span<double> = {}) {
    if (s >= stored_keys_[b] || pages_[b][s / case_.page_size] == unowned_page_) return;
    pool.copy_row({pages_[b][s / case_.page_size], h, s % case_.page_size}, values, {b, h, s});
  };
  if (case_.shared_prefix == 0) return visit_rows_at_once(values.shape, store_row);
  // Several sequences write a shared page.
  for_each_row(values.shape, store_row);
}

void PagePool::add_with_table(Request& request) const {
  const Tensor table = Tensor::contiguous(DType::i32, {1, 1, case_.batch, width_});
  fill_rows(table, [&](int64_t, int64_t, int64_t b, std::span<double> row) {
    std::ranges::fill(row, id_of(unowned_page_));
    std::ranges::transform(pages_[b], row.begin(), [&](int64_t page) { return id_of(page); });
  });
  request.inputs["k"] = k_;
  request.inputs["v"] = v_;
  request.inputs["block_table"] = {table, {2, 3}};
}

void PagePool::add_token_scales(const Problem& problem, Request& request) const {
  for (const auto& [name, scales] : {std::pair{"k", &problem.k_descale}, {"v", &problem.v_descale}}) {
    const Index shape = {k_.tensor.shape[0], case_.kv_heads, case_.page_size, 1};
    const Tensor pool = Tensor::strided(DType::f32, shape, strides_of(shape, {0, 2, 1, 3}));
    store(**scales, pool);
    request.inputs[name + std::string("_scale_cache")] = {pool, {0, 2, 1}, k_.untouched_pages};
  }
}

void PagePool::add_with_lists(Request& request) const {
  std::vector<double> starts = {0}, indices, last_lengths;
  for (int64_t b = 0; b < case_.batch; ++b) {
    for (const int64_t page : pages_[b]) indices.push_back(id_of(page));
    starts.push_back(static_cast<double>(indices.size()));
    last_lengths.push_back(stored_keys_[b] == 0 ? 0 : static_cast<double>((stored_keys_[b] - 1) % case_.page_size + 1));
  }
  indices.resize(indices.size() + case_.spare_columns, id_of(unowned_page_));
  request.inputs["k"] = k_;
  request.inputs["v"] = v_;
  request.inputs["kv_indptr"] = vector_of(DType::i32, starts);
  request.inputs["kv_indices"] = vector_of(DType::i32, indices);
  request.inputs["kv_last_page_len"] = vector_of(DType::i32, last_lengths);
}

}  // namespace attest
