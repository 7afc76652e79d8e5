#include "oracle/score_gradient.h"

namespace attest {
namespace {

// Δ: how far the kernel's δ is off because it takes δ from its own, rounded output.
std::vector<double> delta_errors(const Context& context, const Keys& keys, const Block& block, const Matrix& d_out,
                                 const Matrix& o) {
  const Matrix own = load_rows(*context.options.kernel_out, keys.batch, block.head, block.rows).values;
  std::vector<double> errors(o.rows);
  for (int64_t i = 0; i < o.rows; ++i) {
    for (int64_t d = 0; d < o.columns; ++d) errors[i] += d_out(i, d) * (own(i, d) - o(i, d));
  }
  return errors;
}

}  // namespace

ScoreGradient score_gradient(const Context& context, const Keys& keys, const Matrix& v_t, const Matrix& v2_t,
                             const Block& block, const BlockOutput& output) {
  const Case& c = context.problem.c;
  const Roundoff& model = context.model;
  const int64_t rows = block.p.rows;
  ScoreGradient result{load_rows(*context.problem.grad_out, keys.batch, block.head, block.rows), Matrix(rows, c.kv_len),
                       Matrix(rows, c.kv_len)};
  const Matrix& d_out = result.d_out.values;
  Matrix dp = product(d_out, v_t);
  const Matrix dp_terms = product(squared(d_out), v2_t);
  const double a = model.acc(c.kv_len), a_d = model.acc(c.v_head_dim) + model.r_product;
  const double r_dp = model.has(PrecisionClass::stored_scores) ? model.r : 0;
  const double largest_ds = largest_finite(c.dtype) / 2 / std::max(1.0, std::abs(c.scale));
  for (int64_t i = 0; i < rows; ++i) {
    const double w = block.of_row[i].w;
    double delta = 0;
    for (int64_t j = 0; j < c.kv_len; ++j) delta += block.p(i, j) * (dp(i, j) *= block.m(i, j));
    double var_delta = (a + a_d) * square(delta);
    for (int64_t d = 0; d < c.v_head_dim; ++d)
      var_delta += square(d_out(i, d)) * ((model.r + a) * square(output.o(i, d)) + model.t);
    for (int64_t j = 0; j < c.kv_len; ++j) {
      const double p2 = block.p2(i, j), underflow = model.t * block.visible(i, j),
                   terms = dp_terms(i, j) * square(block.m(i, j));
      const double dp2 = square(dp(i, j)), lead = dp(i, j) -= delta;
      var_delta += (a * p2 + underflow) * terms + w * p2 * (dp2 + square(delta));
      result.ds(i, j) = block.p(i, j) * lead;
      result.variance(i, j) =
          ((w + a) * p2 + underflow) * square(lead) + p2 * (a_d * (terms + square(delta)) + r_dp * dp2);
      result.may_overflow |= std::abs(result.ds(i, j)) > largest_ds || (r_dp > 0 && dp2 > square(largest_ds));
    }
    result.var_delta.push_back(var_delta);
    result.may_overflow |=
        std::sqrt(sum_of_squares(d_out.row(i)) * static_cast<double>(c.v_head_dim)) * keys.max_v > model.largest_sum;
    result.demand.push_back(output.worst[i] == Demand::value_or_nonfinite ? Demand::anything : output.worst[i]);
  }
  for (const Cell cell : result.d_out.nonfinite) {
    raise(result.demand[cell.row], block.of_row[cell.row].empty ? Demand::anything : Demand::nonfinite);
  }
  if (!context.coherent()) return result;

  const std::vector<double> big_delta = delta_errors(context, keys, block, d_out, output.o);
  result.coherent = {block.map([&](int64_t i, int64_t j) { return block.p(i, j) * big_delta[i]; }),
                     block.map([&](int64_t i, int64_t j) {
                       return model.rounding_error(result.ds(i, j) - block.p(i, j) * big_delta[i]);
                     }),
                     block.map([&](int64_t i, int64_t j) { return model.rounding_error(block.p(i, j)) * dp(i, j); })};
  return result;
}

void undo_softcap(const Context& context, const Block& block, ScoreGradient& gradient) {
  const double cap = context.problem.c.softcap;
  for (int64_t i = 0; i < block.p.rows; ++i) {
    // 1 − tanh² moves by at most 2·δs/cap when the capped score moves by δs.
    const double var_slope = 4 * block.of_row[i].w_score / square(cap);
    for (int64_t j = 0; j < block.p.columns; ++j) {
      const double slope = block.slope(i, j);
      gradient.variance(i, j) = square(slope) * gradient.variance(i, j) + var_slope * square(gradient.ds(i, j));
      gradient.ds(i, j) *= slope;
      for (Matrix& errors : gradient.coherent) errors(i, j) *= slope;
    }
  }
}

}  // namespace attest
