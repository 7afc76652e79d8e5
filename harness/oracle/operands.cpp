#include "oracle/operands.h"

#include <numeric>

namespace attest {
namespace {

double largest_magnitude(const Matrix& a) {
  if (a.stride == a.columns) return largest_of(a.rows * a.columns, [x = a[0]](int64_t i) { return x[i]; });
  return largest_of(a.rows, [&](int64_t i) { return largest_of(a.columns, [x = a[i]](int64_t j) { return x[j]; }); });
}

// Where a column's codes are all equal they round alike, and that shifts every score by the same amount.
Magnitudes squares_of_rounded_terms(const Case& c, const Keys& keys) {
  Matrix k_t = transposed(keys.k.values);
  for (int64_t d = 0; c.is_quantised() && !c.sinks && !c.lse && d < k_t.rows; ++d) {
    const std::span<double> column = k_t.row(d).first(sequence_lengths(c, keys.batch).keys);
    if (std::ranges::adjacent_find(column, std::not_equal_to()) == column.end()) std::ranges::fill(column, 0);
  }
  return Magnitudes(squared(k_t));
}

// Half of a serving step's keys are padding, which matters only to a reading that lets it leak.
int64_t keys_to_load(const Context& context, int64_t batch) {
  const Case& c = context.problem.c;
  const bool may_leak = c.special != Special::none || context.options.misreading.diagonal_shift != 0 ||
                        context.model.has(PrecisionClass::stored_scores);
  return c.is_serving_step() && !c.backward && !may_leak ? c.seqs[batch].keys : c.kv_len;
}

}  // namespace

Matrix raw_rows(const Tensor& tensor, int64_t batch, int64_t head, std::span<const int64_t> rows) {
  Matrix values(std::ssize(rows), tensor.shape[3]);
  for (int64_t i = 0; i < values.rows; ++i) tensor.read_row(batch, head, rows[i], values.row(i));
  return values;
}

Matrix real_rows(const Tensor& tensor, const std::optional<Tensor>& scales, int64_t batch, int64_t head,
                 std::span<const int64_t> rows) {
  Matrix values = raw_rows(tensor, batch, head, rows);
  for (int64_t i = 0; scales && i < values.rows; ++i) {
    const auto [batches, kv_heads, scaled_rows, blocks] = scales->shape;
    for (int64_t block = 0; block < blocks; ++block) {
      const double scale = scales->at({batch, head * kv_heads / tensor.shape[1], rows[i] % scaled_rows, block});
      for (double& x : values.row(i).subspan(block * values.columns / blocks, values.columns / blocks)) x *= scale;
    }
  }
  return values;
}

Rows set_aside_nonfinite(Matrix values) {
  Rows rows{std::move(values)};
  rows.largest = largest_magnitude(rows.values);
  if (std::isfinite(rows.largest)) return rows;
  for (int64_t i = 0; i < rows.values.rows; ++i) {
    for (int64_t j = 0; j < rows.values.columns; ++j) {
      if (std::isfinite(rows.values(i, j))) continue;
      rows.values(i, j) = 0;
      rows.nonfinite.push_back({i, j});
    }
  }
  rows.largest = largest_magnitude(rows.values);
  return rows;
}

Rows load_rows(const Tensor& tensor, int64_t batch, int64_t head, std::span<const int64_t> rows) {
  return set_aside_nonfinite(raw_rows(tensor, batch, head, rows));
}

Keys load_keys(const Context& context, int64_t batch, int64_t head) {
  const Problem& problem = context.problem;
  std::vector<int64_t> all(keys_to_load(context, batch));
  std::iota(all.begin(), all.end(), 0);
  Matrix k = real_rows(problem.k, problem.k_descale, batch, head, all);
  Keys keys{.batch = batch,
            .head = head,
            .v = set_aside_nonfinite(real_rows(problem.v, problem.v_descale, batch, head, all)),
            .raw_k_t = transposed(k)};
  keys.k = set_aside_nonfinite(std::move(k));
  keys.v2 = Magnitudes(squared(keys.v.values));
  if (context.model.operand_variance() > 0) keys.k2_t = squares_of_rounded_terms(problem.c, keys);
  keys.norms.reserve(all.size());
  for (const int64_t j : all) keys.norms.push_back(std::sqrt(sum_of_squares(keys.k.values.row(j))));
  return keys;
}

}  // namespace attest
