#include "call/paged.h"

#include <numeric>

#include "call/features.h"
#include "call/page_pool.h"
#include "inputs/layout.h"
#include "inputs/pattern.h"
#include "inputs/random.h"

namespace attest {

Request PagedStep::encode(const Problem& problem, size_t step, const Strings& features) const {
  const Case& c = problem.c;
  Request request = PaddedCall::encode(problem, step, features);
  if (c.seqs.have_equal_queries()) request.inputs.erase("q_lens");
  // A window that arrives as a mask does not tell the kernel which pages to leave alone.
  PagePool(problem, {.may_free_pages = needs_explicit_mask(c, features).empty()}).add_with_table(request);
  return request;
}

Request PagedCall::encode(const Problem& problem, size_t step, const Strings& features) const {
  const Case& c = problem.c;
  const int64_t per_sequence = (c.kv_len + c.page_size - 1) / c.page_size, count = c.batch * per_sequence + 2;
  std::vector<double> order(count);
  std::iota(order.begin(), order.end(), 0);
  const RandomRow random(c.seed, Stream::pages, 0, 0, 0);
  for (int64_t i = count - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1, i)]);

  const Tensor table = Tensor::contiguous(DType::i32, {1, 1, c.batch, per_sequence});
  for (int64_t b = 0; b < c.batch; ++b)
    table.write_row(0, 0, b, std::span(order).subspan(b * per_sequence, per_sequence));
  const auto pool_of = [&](const Tensor& tensor, Layout layout) {
    Tensor pool = allocate(tensor.dtype, {count, c.kv_heads, c.page_size, tensor.shape[3]}, layout);
    fill_rows(pool, [](int64_t, int64_t, int64_t, std::span<double> row) { std::ranges::fill(row, bait_value); });
    for_each_row(tensor.shape, [&](int64_t b, int64_t h, int64_t s) {
      const auto page = static_cast<int64_t>(order[b * per_sequence + s / c.page_size]);
      pool.copy_row({page, h, s % c.page_size}, tensor, {b, h, s});
    });
    return pool;
  };
  Request request = PaddedCall::encode(problem, step, features);
  if (!c.varlen) request.inputs.erase("q_lens");
  request.inputs["k"] = {pool_of(problem.k, c.k_layout)};
  request.inputs["v"] = {pool_of(problem.v, c.v_layout)};
  request.inputs["block_table"] = {table, {2, 3}};
  return request;
}

}  // namespace attest
