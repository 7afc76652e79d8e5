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

// `ds` comes in as dO@vᵀ and `variance` as dO²@v²ᵀ. If there is a `lead`, it gets dP − δ.
void finish_row(const Context& context, const Block& block, const Matrix& o, int64_t i, ScoreGradient& result,
                Matrix& lead) {
  const Case& c = context.problem.c;
  const Roundoff& model = context.model;
  const int64_t width = block.keys.size();
  const BlockRow r = block.row(i);
  double *const ds = result.ds[i], *const variance = result.variance[i];
  const double a = model.acc(c.kv_len), a_d = model.acc(c.v_head_dim) + model.r_product, t = model.t;
  const double r_dp = model.has(PrecisionClass::stored_scores) ? model.r : 0;
  const double largest_ds = largest_finite(c.dtype) / 2 / std::max(1.0, std::abs(c.scale));

  const double delta = sum_over(width, [=](int64_t j) { return r.p[j] * (ds[j] *= r.m[j]); });
  if (r_dp > 0) result.may_overflow |= largest_of(width, [=](int64_t j) { return ds[j]; }) > largest_ds;
  if (!lead.empty()) for_each_index(width, [=, row = lead[i]](int64_t j) { row[j] = ds[j] - delta; });
  const double of_output =
      sum_over(c.v_head_dim, [t, d_out = result.d_out.values[i], out = o[i], own = model.r + a](int64_t d) {
        return square(d_out[d]) * (own * square(out[d]) + t);
      });
  const double of_weights = sum_over(width, [=](int64_t j) {
    const double p2 = r.p2[j], underflow = t * r.visible[j], terms = variance[j] * square(r.m[j]);
    const double dp2 = square(ds[j]), ahead = ds[j] - delta;
    ds[j] = r.p[j] * ahead;
    variance[j] = ((r.w + a) * p2 + underflow) * square(ahead) + p2 * (a_d * (terms + square(delta)) + r_dp * dp2);
    return (a * p2 + underflow) * terms + r.w * p2 * (dp2 + square(delta));
  });
  result.var_delta.push_back((a + a_d) * square(delta) + of_output + of_weights);
  result.may_overflow |= largest_of(width, [=](int64_t j) { return ds[j]; }) > largest_ds;
}

std::vector<Matrix> coherent_errors(const Context& context, const Block& block, const Matrix& ds, const Matrix& lead,
                                    const std::vector<double>& big_delta) {
  const Roundoff& model = context.model;
  Matrix shift =
      block.map([&](int64_t i, BlockRow r) { return [=, by = big_delta[i]](int64_t j) { return r.p[j] * by; }; });
  const Matrix shifted =
      block.map([&](int64_t i, BlockRow) { return [x = ds[i], by = shift[i]](int64_t j) { return x[j] - by[j]; }; });
  const auto times_lead = [&](const Matrix& errors) {
    return block.map(
        [&](int64_t i, BlockRow) { return [e = errors[i], x = lead[i]](int64_t j) { return e[j] * x[j]; }; });
  };
  std::vector<Matrix> causes{std::move(shift), model.rounding_errors(shifted),
                             times_lead(model.rounding_errors(block.p))};
  if (context.coherent_q()) causes.push_back(times_lead(block.stretch));
  return causes;
}

}  // namespace

ScoreGradient score_gradient(const Context& context, const Keys& keys, const Matrix& v_t, const Magnitudes& v2_t,
                             const Block& block, const BlockOutput& output) {
  const Case& c = context.problem.c;
  ScoreGradient result{load_rows(*context.problem.grad_out, keys.batch, block.head, block.rows)};
  const Matrix& d_out = result.d_out.values;
  result.d_out2 = Magnitudes(squared(d_out));
  result.ds = product_by_key(d_out, v_t, block.keys);
  result.variance = product_by_key(result.d_out2, v2_t, block.keys);
  Matrix lead(context.coherent() ? d_out.rows : 0, block.keys.size());
  for (int64_t i = 0; i < d_out.rows; ++i) {
    finish_row(context, block, output.o, i, result, lead);
    result.may_overflow |=
        std::sqrt(sum_of_squares(d_out.row(i)) * static_cast<double>(c.v_head_dim)) * keys.v.largest >
        context.model.largest_sum;
    result.demand.push_back(output.worst[i] == Demand::value_or_nonfinite ? Demand::anything : output.worst[i]);
  }
  for (const Cell cell : result.d_out.nonfinite) {
    raise(result.demand[cell.row], block.of_row[cell.row].empty ? Demand::anything : Demand::nonfinite);
  }
  if (context.coherent())
    result.coherent =
        coherent_errors(context, block, result.ds, lead, delta_errors(context, keys, block, d_out, output.o));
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
