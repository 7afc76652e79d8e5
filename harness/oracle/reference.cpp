#include "oracle/reference.h"

#include "oracle/roundoff.h"

namespace attest {
namespace {

constexpr int64_t block_rows = 32;

Matrix load_rows(const Tensor& tensor, int64_t batch, int64_t head, int64_t first, int64_t count) {
  Matrix rows(count, tensor.shape[3]);
  for (int64_t i = 0; i < count; ++i) tensor.read_row(batch, head, first + i, rows.row(i));
  return rows;
}

/// The softmax of a block of query rows.
struct Weights {
  Matrix p;
  Matrix visible;
  std::vector<double> w;  ///< Relative variance of one weight, per row.
};

Weights softmax(const Problem& problem, const Roundoff& model, const Index& at, const Matrix& q, const Matrix& k,
                const Matrix& k_t) {
  const Case& c = problem.c;
  Weights block{product(q, k_t), Matrix(q.rows, c.kv_len), std::vector<double>(q.rows)};
  std::vector<double> mask(c.kv_len), key_norms(c.kv_len);
  for (int64_t j = 0; j < c.kv_len; ++j) key_norms[j] = std::sqrt(sum_of_squares(k.row(j)));
  for (int64_t i = 0; i < q.rows; ++i) {
    if (problem.mask) problem.mask->read_row(at[0], at[1], at[2] + i, mask);
    const KeyRange range = visible_keys(c, at[2] + i);
    const std::span<double> s = block.p.row(i);
    double max_score = -HUGE_VAL, max_norm = 0, sum = 0;
    for (int64_t j = 0; j < c.kv_len; ++j) {
      const double bias = c.mask != Mask::boolean ? mask[j] : mask[j] != 0 ? 0 : -HUGE_VAL;
      s[j] = range.contains(j) ? c.scale * s[j] + bias : -HUGE_VAL;
      if (s[j] == -HUGE_VAL) continue;
      block.visible(i, j) = 1;
      max_score = std::max(max_score, s[j]);
      max_norm = std::max(max_norm, key_norms[j]);
    }
    if (max_score == -HUGE_VAL) {
      std::ranges::fill(s, 0);
      continue;
    }
    for (double& x : s) sum += x = std::exp(x - max_score);
    for (double& x : s) x = x < Roundoff::negligible ? 0 : x / sum;
    const double reach = std::abs(c.scale) * std::sqrt(sum_of_squares(q.row(i))) * max_norm + std::abs(max_score);
    block.w[i] = model.r + square(2 * model.u32 * reach) + square(2 * model.u32 * (1 + std::log(c.kv_len)));
  }
  return block;
}

}  // namespace

Reference compute_reference(const Problem& problem, bool with_coherent) {
  const Case& c = problem.c;
  const Roundoff model(c.dtype);
  const double a = model.acc(c.kv_len);
  Expected out{.name = "out", .dtype = c.dtype, .shape = out_shape(c), .drift = 2 * model.u32 * c.kv_len / 16};
  out.coherent.resize(with_coherent ? 1 : 0);
  for_each_row({c.batch, c.q_heads, 1}, [&](int64_t b, int64_t h, int64_t) {
    const Matrix k = load_rows(problem.k, b, h / c.group(), 0, c.kv_len), k_t = transposed(k);
    const Matrix v = load_rows(problem.v, b, h / c.group(), 0, c.kv_len), v2 = squared(v);
    for (int64_t first = 0; first < c.q_len; first += block_rows) {
      const Matrix q = load_rows(problem.q, b, h, first, std::min(block_rows, c.q_len - first));
      const Weights block = softmax(problem, model, {b, h, first}, q, k, k_t);
      const Matrix o = product(block.p, v);
      const Matrix spread =
          product(tabulate(q.rows, c.kv_len,
                           [&](int64_t i, int64_t j) {
                             return (a + block.w[i]) * square(block.p(i, j)) + model.t * block.visible(i, j);
                           }),
                  v2);
      for (int64_t i = 0; i < q.rows; ++i) {
        const double relative = model.r + a + block.w[i] * sum_of_squares(block.p.row(i));
        for (int64_t d = 0; d < c.v_head_dim; ++d) {
          out.value.push_back(o(i, d));
          out.variance.push_back(relative * square(o(i, d)) + spread(i, d) + model.t);
        }
      }
      if (!with_coherent) continue;
      const Matrix e_p =
          tabulate(q.rows, c.kv_len, [&](int64_t i, int64_t j) { return model.rounding_error(block.p(i, j)); });
      std::ranges::copy(product(e_p, v).values, std::back_inserter(out.coherent[0]));
    }
  });
  return {std::move(out)};
}

}  // namespace attest
