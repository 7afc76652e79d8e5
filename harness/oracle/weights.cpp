#include "oracle/weights.h"

#include <numeric>

namespace attest {
namespace {

Matrix raw_rows(const Tensor& tensor, int64_t batch, int64_t head, std::span<const int64_t> rows) {
  Matrix values(static_cast<int64_t>(rows.size()), tensor.shape[3]);
  for (int64_t i = 0; i < values.rows; ++i) tensor.read_row(batch, head, rows[i], values.row(i));
  return values;
}

Rows set_aside_nonfinite(Matrix values) {
  Rows rows{std::move(values)};
  for (size_t i = 0; i < rows.values.values.size(); ++i) {
    if (std::isfinite(rows.values.values[i])) continue;
    rows.values.values[i] = 0;
    rows.nonfinite.push_back(
        {static_cast<int64_t>(i) / rows.values.columns, static_cast<int64_t>(i) % rows.values.columns});
  }
  return rows;
}

// Relative variance that a lane's classes add to each term of q·k.
double operand_variance(const Roundoff& model) {
  return model.r_product + (model.has(PrecisionClass::prescaled_q) ? model.r : 0);
}

/// The extremes of one row's visible scores.
struct Extent {
  double max = -HUGE_VAL;
  double min = HUGE_VAL;
  double max_product = 0;  ///< |c·q·k|, after any softcap.
  double max_norm = 0;
};

// Turns row i of block.p from q·k into scores, with -inf for hidden keys.
Extent score_row(const Context& context, const Keys& keys, Block& block, int64_t i) {
  const Problem& problem = context.problem;
  const Case& c = problem.c;
  const Misreading& misreading = context.options.misreading;
  const int64_t query = block.rows[i], own = diagonal(c, keys.batch, query);
  const KeyRange range = visible_keys(c, keys.batch, query, misreading.diagonal_shift);
  std::vector<double> mask(problem.mask ? c.kv_len : 0);
  if (problem.mask) problem.mask->expanded(score_shape(c)).read_row(keys.batch, block.head, query, mask);
  Demand& demand = block.of_row[i].demand;
  Extent extent;
  for (int64_t j = 0; j < c.kv_len; ++j) {
    double& s = block.p(i, j);
    double bias = c.mask == Mask::none ? 0 : c.mask == Mask::additive ? mask[j] : mask[j] != 0 ? 0 : -HUGE_VAL;
    // Sound kernels differ on whether such a value leaks through a hidden key.
    if (!std::isfinite(s) || !(bias < HUGE_VAL)) raise(demand, Demand::value_or_nonfinite);
    if (!range.contains(j) || bias == -HUGE_VAL || misreading.ignored_keys.contains(j)) {
      s = -HUGE_VAL;
      continue;
    }
    s *= c.scale;
    if (c.softcap > 0) {
      s = c.softcap * std::tanh(s / c.softcap);
      block.slope(i, j) = std::isnan(s) ? 0 : 1 - square(s / c.softcap);
    }
    if (std::isfinite(s)) extent.max_product = std::max(extent.max_product, std::abs(s));
    if (misreading.scaled_mask) bias *= c.scale;
    s += c.alibi ? bias - problem.slopes[block.head] * static_cast<double>(std::abs(own - j)) : bias;
    if (!(s < HUGE_VAL)) raise(demand, Demand::nonfinite);
    if (!std::isfinite(s)) {
      s = -HUGE_VAL;
      continue;
    }
    block.visible(i, j) = 1;
    extent = {std::max(extent.max, s), std::min(extent.min, s), extent.max_product,
              std::max(extent.max_norm, keys.norms[j])};
  }
  return extent;
}

double score_variance(const Context& context, const Extent& extent, double q_norm, bool equal_scores) {
  const Case& c = context.problem.c;
  const Roundoff& model = context.model;
  const double reach = std::min(std::abs(c.scale) * q_norm * extent.max_norm + std::abs(extent.max) + c.softcap, 1e45);
  double variance = square(2 * model.u32 * reach);
  if (model.has(PrecisionClass::stored_scores))
    variance += 2 * model.r * square(std::min(extent.max_product + std::abs(extent.max), 1e45));
  if (model.has(PrecisionClass::fast_tanh) && c.softcap > 0) variance += square(0x1p-11 * extent.max_product) / 3;
  // Equal scores have exact weights however large they are. Only a stored log-sum-exp can lose them, and that is
  // allowed for up to a point: beyond it, a row wholly masked by -1e9 would excuse any gradient.
  return equal_scores ? std::min(variance, square(1.0 / 64)) : variance;
}

void softmax_row(const Context& context, const Keys& keys, Block& block, int64_t i, const Matrix& term_squares) {
  const Case& c = context.problem.c;
  const Roundoff& model = context.model;
  const Extent extent = score_row(context, keys, block, i);
  const std::span<double> p = block.p.row(i), p2 = block.p2.row(i);
  RowWeights& row = block.of_row[i];
  const double q_norm = std::sqrt(sum_of_squares(block.q.row(i)));
  const double largest_product = q_norm * extent.max_norm * std::max(1.0, std::abs(c.scale));
  if (largest_product > model.largest_sum) raise(row.demand, Demand::anything);
  if (model.has(PrecisionClass::stored_scores) && largest_product > largest_finite(c.dtype)) {
    raise(row.demand, Demand::value_or_nonfinite);
  }
  if (block.rows[i] >= sequence_lengths(c, keys.batch).queries) row.demand = Demand::anything;
  row.empty = extent.max == -HUGE_VAL;
  if (row.empty) {
    std::ranges::fill(p, 0);
    return;
  }

  row.equal_scores = q_norm == 0 && extent.min == extent.max && !c.alibi && c.mask != Mask::none;
  row.w_score = score_variance(context, extent, q_norm, row.equal_scores);
  if (!term_squares.values.empty())
    row.w_score += operand_variance(model) * square(c.scale) * std::ranges::max(term_squares.row(i));
  row.w = model.r + row.w_score + square(2 * model.u32 * (1 + std::log(c.kv_len)));

  const double sink = c.sinks ? context.problem.sinks[block.head] : -HUGE_VAL, top = std::max(extent.max, sink);
  double sum = std::exp(sink - top);
  if (const int64_t padding = context.options.misreading.padding_keys)
    sum += static_cast<double>(padding) * std::exp(-top);
  const double doubt = 4 * std::sqrt(row.w_score);
  if (doubt > 0.25) {
    for (int64_t j = 0; j < c.kv_len; ++j) p2[j] = p[j] - top + doubt;
  }
  for (double& x : p) sum += x = x - top < -270 ? 0 : std::exp(x - top);
  for (int64_t j = 0; j < c.kv_len; ++j) {
    p[j] /= sum;
    p2[j] = doubt > 0.25 ? square(std::min(1.0, std::exp(std::max(p2[j], -100.0)) / sum)) * block.visible(i, j)
                         : square(p[j]);
  }
  row.lse = top + std::log(sum);
}

}  // namespace

Rows load_rows(const Tensor& tensor, int64_t batch, int64_t head, std::span<const int64_t> rows) {
  return set_aside_nonfinite(raw_rows(tensor, batch, head, rows));
}

Keys load_keys(const Context& context, int64_t batch, int64_t head) {
  const Problem& problem = context.problem;
  std::vector<int64_t> all(problem.c.kv_len);
  std::iota(all.begin(), all.end(), 0);
  Matrix k = raw_rows(problem.k, batch, head, all);
  Keys keys{.batch = batch, .head = head, .v = load_rows(problem.v, batch, head, all), .raw_k_t = transposed(k)};
  keys.k = set_aside_nonfinite(std::move(k));
  keys.v2 = squared(keys.v.values);
  if (operand_variance(context.model) > 0) keys.k2_t = squared(transposed(keys.k.values));
  for (const int64_t j : all) keys.norms.push_back(std::sqrt(sum_of_squares(keys.k.values.row(j))));
  for (const double x : keys.v.values.values) keys.max_v = std::max(keys.max_v, std::abs(x));
  return keys;
}

Block weigh(const Context& context, const Keys& keys, int64_t head, std::span<const int64_t> rows) {
  const Problem& problem = context.problem;
  const Case& c = problem.c;
  Matrix q = raw_rows(problem.q, keys.batch, head, rows);
  const int64_t count = q.rows;
  Block block{.head = head,
              .rows = rows,
              .p = product(q, keys.raw_k_t),
              .p2 = Matrix(count, c.kv_len),
              .visible = Matrix(count, c.kv_len),
              .of_row = std::vector<RowWeights>(count)};
  block.q = set_aside_nonfinite(std::move(q)).values;
  if (c.softcap > 0) block.slope = Matrix(count, c.kv_len);
  if (problem.keep) {
    block.kept = raw_rows(*problem.keep, keys.batch, head, rows);
    for (double& m : block.kept.values) m /= 1 - c.dropout;
  }
  const Matrix term_squares = keys.k2_t.values.empty() ? Matrix() : product(squared(block.q), keys.k2_t);
  for (int64_t i = 0; i < count; ++i) softmax_row(context, keys, block, i, term_squares);
  return block;
}

}  // namespace attest
