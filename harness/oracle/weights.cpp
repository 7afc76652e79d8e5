#include "oracle/weights.h"

#include "oracle/code_errors.h"
#include "oracle/scores.h"

namespace attest {
namespace {

double score_variance(const Context& context, const Extent& extent, double q_norm, bool equal_scores) {
  const Case& c = context.problem.c;
  const Roundoff& model = context.model;
  const double norms = std::abs(c.scale) * q_norm * extent.max_norm;
  const double reach = std::min(norms + std::abs(extent.max) + c.softcap, 1e45);
  // If a large term comes first, each later one is added to a sum of the score's own size.
  const double running_sum = std::min({std::abs(extent.max), norms, 1e45});
  double variance =
      std::max(square(2 * model.u32 * reach), static_cast<double>(c.head_dim) * square(model.u32 * running_sum) / 3);
  // Matrix units for 8-bit operands cut each term off 13 bits below the sum's first.
  if (c.q_quant) variance += static_cast<double>(c.head_dim) * square(0x1p-13 * running_sum) / 3;
  if (model.has(PrecisionClass::stored_scores))
    variance += 2 * model.r * square(std::min(extent.max_product + std::abs(extent.max), 1e45));
  // Under `f16_accumulator`, stored scores are summed in float16 too. The terms of q·k are taken to be of like size.
  if (model.has(PrecisionClass::stored_scores)) {
    const auto terms = static_cast<double>(c.head_dim);
    variance += model.f16_roundings(terms) * model.r / 2 *
                (square(std::min(extent.max_product, 1e45)) + square(std::min(norms, 1e45)) / std::max(terms, 1.0));
  }
  if (model.has(PrecisionClass::fast_tanh) && c.softcap > 0) variance += square(0x1p-11 * extent.max_product) / 3;
  // Equal scores have exact weights however large they are. Only a stored log-sum-exp can lose them, and that is
  // allowed for up to a point: beyond it, a row wholly masked by -1e9 would excuse any gradient.
  return equal_scores ? std::min(variance, square(1.0 / 64)) : variance;
}

double mean_of_finite(std::span<const double> scores) {
  double sum = 0, count = 0;
  for (const double score : scores) {
    if (!std::isfinite(score)) continue;
    sum += score;
    ++count;
  }
  return sum / count;
}

// Turns the scores of row i into p and p2.
void normalise(const Context& context, Block& block, int64_t i, double max_score) {
  const Problem& problem = context.problem;
  RowWeights& row = block.of_row[i];
  double *const p = block.p[i], *const p2 = block.p2[i];
  const int64_t width = block.keys.size();
  const double sink = problem.c.sinks ? problem.sinks[block.head] : -HUGE_VAL, top = std::max(max_score, sink);
  const double doubt = 4 * std::sqrt(row.w_score);
  for (int64_t j = 0; j < width && doubt > 0.25; ++j) p2[j] = p[j] - top + doubt;
  const Misreading& misreading = context.options.misreading;
  const double padding_score = misreading.pads_with_mean_key ? mean_of_finite(block.p.row(i)) : 0;
  double sum = exponentiate(block.p.row(i), top) + (problem.c.sinks ? std::exp(sink - top) : 0);
  if (misreading.padding_keys > 0) sum += static_cast<double>(misreading.padding_keys) * std::exp(padding_score - top);
  row.lse = top + std::log(sum);
  const double share = row.top = 1 / sum;
  row.step = context.model.weight_step() * row.top;
  if (!(doubt > 0.25)) {
    row.sum_p2 = sum_over(width, [=](int64_t j) { return p2[j] = square(p[j] *= share); });
    return;
  }
  for (int64_t j = 0; j < width; ++j) {
    p[j] *= share;
    row.sum_p2 += p2[j] = square(std::min(1.0, std::exp(std::max(p2[j], -100.0)) * share)) * block.visible(i, j);
  }
}

// A kernel takes the keys in order, and so rounds a weight as a share of the largest one so far.
void drop_small_weights(const Context& context, const Keys& keys, Block& block, int64_t i) {
  const auto [queries, all] = sequence_lengths(context.problem.c, keys.batch);
  const int64_t end = context.options.misreading.vanishing == Misreading::Vanishing::all ? all : all - queries;
  const double least_share = smallest_code(cache_type(context.problem.c)) / 2;
  double largest = 0;
  for (int64_t j = 0; j < std::min(block.keys.size(), end - block.keys.begin); ++j) {
    largest = std::max(largest, block.p(i, j));
    if (block.p(i, j) < least_share * largest) block.p(i, j) = 0;
  }
}

void softmax_row(const Context& context, const Keys& keys, Block& block, int64_t i, const Extent& extent,
                 const Matrix& term_squares, const CodeSteps& steps) {
  const Case& c = context.problem.c;
  const Roundoff& model = context.model;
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
    std::ranges::fill(block.p.row(i), 0);
    std::ranges::fill(block.p2.row(i), 0);
    return;
  }

  row.equal_scores = q_norm == 0 && extent.min == extent.max && !c.alibi && c.mask_kind() != Mask::none;
  row.w_score = score_variance(context, extent, q_norm, row.equal_scores);
  if (!term_squares.empty()) {
    const auto if_visible = [&](int64_t j) { return block.visible(i, j) > 0 ? term_squares(i, j) : 0; };
    row.w_score += model.operand_variance() * square(c.scale) * largest_of(block.keys.size(), if_visible);
  }
  row.w_score += square(c.scale) / 12 * (square(steps.q * extent.max_norm) + square(steps.k * q_norm));
  row.w = model.weight_variance(c.kv_len) + row.w_score;
  normalise(context, block, i, extent.max);
  if (context.options.misreading.vanishing != Misreading::Vanishing::none) drop_small_weights(context, keys, block, i);
}

Matrix kept_factors(const Problem& problem, const Keys& keys, const Block& block) {
  if (!problem.keep) return tabulate(1, block.keys.size(), [](int64_t) { return [](int64_t) { return 1.0; }; });
  const Matrix keep = raw_rows(*problem.keep, keys.batch, block.head, block.rows);
  return tabulate(keep.rows, block.keys.size(), [&](int64_t i) {
    return [row = keep[i] + block.keys.begin, m = 1 / (1 - problem.c.dropout)](int64_t j) { return row[j] * m; };
  });
}

// The largest elements of each row of q, which round by one factor.
Matrix parts_that_round_alike(const Matrix& q) {
  return tabulate(q.rows, q.columns, [&](int64_t i) {
    const double largest = largest_of(q.columns, [&](int64_t d) { return q(i, d); });
    return [row = q[i], largest](int64_t d) { return std::abs(row[d]) == largest ? row[d] : 0; };
  });
}

// That stretches those products by one factor, which other rows may share. A kernel may fold log2(e) into the scale
// first, so the factor is not known, and is taken at its largest.
void add_stretch(const Context& context, const Keys& keys, Block& block) {
  block.stretch = product_by_key(parts_that_round_alike(block.q), transposed(keys.k.values), block.keys);
  const double factor = context.model.q_roundoff() * context.problem.c.scale;
  for (int64_t i = 0; i < block.q.rows; ++i) {
    double& mean = block.of_row[i].lse_stretch;
    for (int64_t j = 0; j < block.keys.size(); ++j) {
      const bool counts = block.p(i, j) > 0;
      block.stretch(i, j) = counts ? factor * block.stretch(i, j) * (block.slope.empty() ? 1 : block.slope(i, j)) : 0;
      mean += block.p(i, j) * block.stretch(i, j);
    }
    for (int64_t j = 0; j < block.keys.size(); ++j) block.stretch(i, j) = block.p(i, j) * (block.stretch(i, j) - mean);
  }
}

}  // namespace

Matrix Block::dropped() const {
  return map([](int64_t, BlockRow r) { return [=](int64_t j) { return r.p[j] * r.m[j]; }; });
}

Magnitudes Block::squares() const {
  return Magnitudes(map([](int64_t, BlockRow r) { return [=](int64_t j) { return r.p2[j] * square(r.m[j]); }; }));
}

Matrix Block::rounding_errors(const Roundoff& model) const {
  Matrix errors = model.rounding_errors(p);
  for (int64_t i = 0; i < p.rows; ++i)
    for_each_index(p.columns, [e = errors[i], m = row(i).m](int64_t j) { e[j] *= m[j]; });
  return errors;
}

Matrix Block::stretch_errors() const {
  return map([&](int64_t i, BlockRow r) { return [=, e = stretch[i]](int64_t j) { return e[j] * r.m[j]; }; });
}

Magnitudes Block::variances(const Roundoff& model, double sums) const {
  return Magnitudes(map([&](int64_t i, BlockRow r) {
    return [=, t = model.t + square(of_row[i].step) / 12](int64_t j) {
      return ((sums + r.w) * r.p2[j] + t * r.visible[j]) * square(r.m[j]);
    };
  }));
}

Block weigh(const Context& context, const Keys& keys, int64_t head, CodeSteps head_steps,
            std::span<const int64_t> rows) {
  const Problem& problem = context.problem;
  const Matrix raw_q = real_rows(problem.q, problem.q_descale, keys.batch, head, rows);
  Rows q = set_aside_nonfinite(raw_q);
  const int64_t count = raw_q.rows;
  Block block{.head = head, .head_steps = head_steps, .rows = rows, .of_row = std::vector<RowWeights>(count)};
  const Matrix mask = load_mask(context, keys, block);
  block.keys = keys_that_matter(context, keys, block, q, mask);
  block.q = std::move(q.values);
  block.p = product_by_key(raw_q, keys.raw_k_t, block.keys);
  block.p2 = Matrix(count, block.keys.size());
  block.visible = Matrix(count, block.keys.size());
  block.kept = kept_factors(problem, keys, block);
  if (problem.c.softcap > 0) block.slope = Matrix(count, block.keys.size());
  const Matrix term_squares =
      keys.k2_t.wide.empty() ? Matrix() : product_by_key(Magnitudes(squared(block.q)), keys.k2_t, block.keys);
  const std::vector<CodeSteps> steps = code_steps(context, block);
  for (int64_t i = 0; i < count; ++i)
    softmax_row(context, keys, block, i, score_row(context, keys, block, mask, i), term_squares, steps[i]);
  if (context.coherent_q()) add_stretch(context, keys, block);
  return block;
}

}  // namespace attest
