#include "call/block_lists.h"

#include <bit>

#include "inputs/geometry.h"
#include "inputs/random.h"

namespace attest {
namespace {

// Kernels are compiled for the width, so it takes few values.
constexpr size_t least_width = 16;

std::vector<double> list_of(const Problem& problem, int64_t b, int64_t kv_head, int64_t query) {
  const Case& c = problem.c;
  const KeyRange visible = visible_keys(c, b, query);
  std::vector<double> list;
  for (int64_t block = visible.begin / c.sparse_block; visible.size() > 0 && block * c.sparse_block < visible.end;
       ++block) {
    if (problem.mask->at({b, kv_head * c.group(), query, block * c.sparse_block}) != 0)
      list.push_back(static_cast<double>(block));
  }
  const RandomRow order(c.seed, Stream::mask_values, b, kv_head, query);
  for (int64_t i = std::ssize(list) - 1; i > 0; --i) std::swap(list[i], list[order.below(i + 1, i)]);
  return list;
}

}  // namespace

Operand block_lists(const Problem& problem, int64_t rows) {
  const Case& c = problem.c;
  std::vector<std::vector<double>> lists;
  size_t width = least_width;
  for (int64_t b = 0; b < c.batch; ++b) {
    for (int64_t query = 0; query < sequence_lengths(c, b).queries; ++query) {
      for (int64_t head = 0; head < c.kv_heads; ++head)
        width = std::max(width, std::bit_ceil(lists.emplace_back(list_of(problem, b, head, query)).size()));
    }
  }
  lists.resize(rows * c.kv_heads);
  const Tensor table = Tensor::contiguous(DType::i32, {1, rows, c.kv_heads, static_cast<int64_t>(width)});
  fill_rows(table, [&](int64_t, int64_t token, int64_t head, std::span<double> row) {
    std::ranges::fill(row, -1);
    std::ranges::copy(lists[token * c.kv_heads + head], row.begin());
  });
  return {table, {1, 2, 3}};
}

}  // namespace attest
