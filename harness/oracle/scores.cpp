#include "oracle/scores.h"

namespace attest {
namespace {

constexpr double hidden = -HUGE_VAL;

// Of a row of the mask: whether it holds NaN or +inf.
bool is_poisoned(const double* bias, int64_t count) {
  return largest_of(count, [=](int64_t j) { return bias[j] < HUGE_VAL ? 0.0 : 1.0; }) > 0;
}

// The part of `range` that the block has columns for, as columns.
KeyRange columns_of(const Block& block, KeyRange range) {
  const auto column = [&](int64_t key) { return std::clamp(key, block.keys.begin, block.keys.end) - block.keys.begin; };
  return {column(range.begin), column(range.end)};
}

// All that is added to the scores of row i, with -inf for a hidden key.
void fill_bias(const Context& context, const Keys& keys, const Block& block, const Matrix& mask, int64_t i,
               double* bias) {
  const Case& c = context.problem.c;
  const Misreading& misreading = context.options.misreading;
  const int64_t width = block.keys.size();
  if (mask.empty()) {
    std::fill_n(bias, width, 0.0);
  } else {
    for_each_index(width, [=, own = mask[i] + block.keys.begin, factor = misreading.scaled_mask ? c.scale : 1](
                              int64_t j) { bias[j] = own[j] == hidden ? hidden : own[j] * factor; });
  }
  if (c.alibi) {
    const int64_t own = diagonal(c, keys.batch, block.rows[i]) - block.keys.begin;
    for (int64_t j = 0; j < width; ++j)
      bias[j] -= context.problem.slopes[block.head] * static_cast<double>(std::abs(own - j));
  }
  const KeyRange seen = columns_of(block, visible_keys(c, keys.batch, block.rows[i], misreading.diagonal_shift));
  for (const KeyRange unseen : {KeyRange{0, seen.begin}, {seen.end, width}, columns_of(block, misreading.ignored_keys)})
    std::fill(bias + unseen.begin, bias + unseen.end, hidden);
}

}  // namespace

Matrix load_mask(const Context& context, const Keys& keys, const Block& block) {
  const Problem& problem = context.problem;
  if (problem.c.mask_kind() == Mask::none) return {};
  Matrix mask = raw_rows(problem.mask->expanded(score_shape(problem.c)), keys.batch, block.head, block.rows);
  for (int64_t i = 0; i < mask.rows && problem.c.mask_kind() == Mask::boolean; ++i)
    for_each_index(mask.columns, [row = mask[i]](int64_t j) { row[j] = row[j] != 0 ? 0 : hidden; });
  return mask;
}

KeyRange keys_that_matter(const Context& context, const Keys& keys, const Block& block, const Rows& q,
                          const Matrix& mask) {
  const Case& c = context.problem.c;
  const KeyRange all{0, keys.k.values.rows};
  const bool scores_are_finite = q.nonfinite.empty() && keys.k.nonfinite.empty() && q.largest * keys.k.largest < 1e250;
  if (!scores_are_finite || c.mask_grad || context.model.has(PrecisionClass::stored_scores)) return all;
  KeyRange hull{c.kv_len, 0};
  for (size_t i = 0; i < block.rows.size(); ++i) {
    KeyRange seen = visible_keys(c, keys.batch, block.rows[i], context.options.misreading.diagonal_shift);
    if (!mask.empty()) {
      if (is_poisoned(mask[i], c.kv_len)) return all;
      while (seen.size() > 0 && mask(i, seen.begin) == hidden) ++seen.begin;
      while (seen.size() > 0 && mask(i, seen.end - 1) == hidden) --seen.end;
    }
    if (seen.size() > 0) hull = {std::min(hull.begin, seen.begin), std::max(hull.end, seen.end)};
  }
  constexpr int64_t step = 16;  // Whole vectors.
  return hull.size() <= 0 ? KeyRange()
                          : KeyRange{hull.begin / step * step, std::min((hull.end + step - 1) / step * step, all.end)};
}

Extent score_row(const Context& context, const Keys& keys, Block& block, const Matrix& mask, int64_t i) {
  const Case& c = context.problem.c;
  const int64_t width = block.keys.size();
  double *const s = block.p[i], *const visible = block.visible[i], *const bias = block.p2[i];
  Demand& demand = block.of_row[i].demand;
  // Sound kernels differ on whether such a value leaks through a hidden key.
  if (!std::isfinite(largest_of(width, [=](int64_t j) { return s[j]; })) ||
      (!mask.empty() && is_poisoned(mask[i] + block.keys.begin, width)))
    raise(demand, Demand::value_or_nonfinite);
  fill_bias(context, keys, block, mask, i, bias);
  for (int64_t j = 0; j < width && c.softcap > 0; ++j) {
    s[j] = bias[j] == hidden ? 0 : c.softcap * std::tanh(s[j] * c.scale / c.softcap);
    block.slope(i, j) = std::isnan(s[j]) ? 0 : 1 - square(s[j] / c.softcap);
  }
  const double *const norms = keys.norms.data() + block.keys.begin, scale = c.softcap > 0 ? 1 : c.scale;
  const auto [extent, is_lost] = vectorised([=] {
    double high = -HUGE_VAL, low = HUGE_VAL, max_product = 0, max_norm = 0, lost = 0;
#pragma omp simd reduction(max : high, max_product, max_norm, lost) reduction(min : low)
    for (int64_t j = 0; j < width; ++j) {
      const double added = bias[j], product = added == hidden ? 0 : s[j] * scale, sum = product + added;
      const bool is_seen = std::abs(sum) < HUGE_VAL;
      const double score = is_seen ? sum : hidden, own_norm = norms[j], norm = is_seen ? own_norm : 0;
      const double size = std::abs(product) < HUGE_VAL ? std::abs(product) : 0, for_low = is_seen ? sum : HUGE_VAL;
      const double is_above = sum < HUGE_VAL ? 0 : 1;
      s[j] = score;
      visible[j] = is_seen ? 1 : 0;
      high = score > high ? score : high;
      low = for_low < low ? for_low : low;
      max_product = size > max_product ? size : max_product;
      max_norm = norm > max_norm ? norm : max_norm;
      lost = is_above > lost ? is_above : lost;
    }
    return std::pair(Extent{high, low, max_product, max_norm}, lost > 0);
  });
  if (is_lost) raise(demand, Demand::nonfinite);
  // Clang starts a reduction at the largest finite value, so a row that sees no key would not keep its infinities.
  return extent.max < extent.min ? Extent() : extent;
}

}  // namespace attest
