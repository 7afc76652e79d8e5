#include "oracle/forward.h"

namespace attest {
namespace {

// The variance of rounding to a code of the output.
double code_variance(double value, double scale) {
  return square(unit_roundoff(DType::e4m3) * value) / 3 + square(smallest_code(DType::e4m3) * scale) / 12;
}

Matrix code_rounding_errors(const Matrix& values, double scale) {
  return tabulate(values.rows, values.columns, [&](int64_t i) {
    return [scale, row = values[i]](int64_t d) { return scale * error_of_rounding(DType::e4m3, row[d] / scale); };
  });
}

}  // namespace

Forward::Forward(const Context& context, size_t rows) : context_(context) {
  const Case& c = context.problem.c;
  out_ = {"out", c.dtype, out_shape(c), context.drift(c.kv_len)};
  lse_ = {"lse", lse_dtype(c), lse_shape(c)};
  lse_.coherent.resize(count_of_code_errors(context) + (context.coherent_q() ? 1 : 0));
  if (context.coherent()) out_.coherent.resize(lse_.coherent.size() + (c.out_quant ? 2 : 1));
  out_.reserve(rows);
}

BlockOutput Forward::add(const Keys& keys, const Block& block) {
  const Case& c = context_.problem.c;
  const Roundoff& model = context_.model;
  const Matrix& v = keys.v.values;
  const double a = model.acc(c.kv_len);
  BlockOutput output{c.dropout > 0 ? sum_over_keys(block.dropped(), v, block.keys)
                                   : sum_over_keys(block.p, v, block.keys)};
  const Matrix spread = sum_over_keys(block.variances(model, a + model.r_widened), keys.v2, block.keys);
  const bool rounds_each_sum = model.f16_roundings(static_cast<double>(c.kv_len)) > 0;
  const Matrix terms = rounds_each_sum ? sum_over_keys(block.squares(), keys.v2, block.keys) : Matrix();
  std::vector<Matrix> coherent;
  if (context_.coherent()) coherent.push_back(sum_over_keys(block.rounding_errors(model), v, block.keys));
  if (context_.coherent_q()) coherent.push_back(sum_over_keys(block.stretch_errors(), v, block.keys));
  std::vector<CodeError> of_codes = code_errors(context_, keys, block, output.o);
  for (CodeError& error : of_codes) coherent.push_back(std::move(error.out));
  const double output_scale = context_.problem.output_scale;
  if (context_.coherent() && c.out_quant) coherent.push_back(code_rounding_errors(output.o, output_scale));

  const bool sum_may_overflow = keys.v.largest * static_cast<double>(c.kv_len) > model.largest_sum;
  for (int64_t i = 0; i < block.p.rows; ++i) {
    const RowWeights& row = block.of_row[i];
    // A kernel may apply the scale of v to its rounded output.
    const double relative = model.r + model.r_widened + a + row.w * row.sum_p2;
    Demand worst = std::max(row.demand, sum_may_overflow ? Demand::value_or_nonfinite : Demand::value);
    const size_t at = out_.add_row(keys.batch, block.head, block.rows[i], worst);
    for_each_index(c.v_head_dim, [relative, t = model.t, o = output.o[i], of_weights = spread[i],
                                  value = out_.value.data() + at, variance = out_.variance.data() + at](int64_t d) {
      value[d] = o[d];
      variance[d] = relative * square(o[d]) + of_weights[d] + t;
    });
    for (int64_t d = 0; c.out_quant && d < c.v_head_dim; ++d)
      out_.variance[at + d] += code_variance(output.o(i, d), output_scale);
    if (rounds_each_sum) {
      const double roundings = model.f16_roundings(sum_of_squares(block.visible.row(i)));
      for (int64_t d = 0; d < c.v_head_dim; ++d)
        out_.variance[at + d] += roundings * (model.r * (square(output.o(i, d)) + terms(i, d)) + model.t);
    }
    for (size_t cause = 0; cause < coherent.size(); ++cause)
      std::ranges::copy(coherent[cause].row(i), out_.coherent[cause].data() + at);
    for (const auto [j, d] : keys.v.nonfinite) {
      raise(out_.demand[at + d], block.weight(i, j) > material_weight ? Demand::nonfinite : Demand::value_or_nonfinite);
      raise(worst, out_.demand[at + d]);
    }
    output.worst.push_back(worst);
  }
  if (c.lse) add_lse(keys, block, of_codes);
  return output;
}

void Forward::add_lse(const Keys& keys, const Block& block, const std::vector<CodeError>& of_codes) {
  const Roundoff& model = context_.model;
  for (int64_t i = 0; i < block.p.rows; ++i) {
    const RowWeights& row = block.of_row[i];
    // Libraries disagree on the sum of no key: -inf, +inf or 0. But NaN would spoil a merge of split keys.
    const Demand of_no_key = row.demand == Demand::value ? Demand::not_nan : Demand::anything;
    const size_t at = lse_.add_row(keys.batch, block.head, block.rows[i], row.empty ? of_no_key : row.demand);
    lse_.value[at] = row.lse;
    for (size_t cause = 0; cause < of_codes.size(); ++cause) lse_.coherent[cause][at] = of_codes[cause].lse(i, 0);
    if (context_.coherent_q()) lse_.coherent.back()[at] = row.lse_stretch;
    lse_.variance[at] = row.w - model.r_weight() * (1 - sum_of_squares(block.p.row(i))) +
                        model.acc(context_.problem.c.kv_len) + square(2 * model.u32 * row.lse);
    if (row.empty) lse_.variance[at] = 0;
  }
}

Reference Forward::take() {
  Reference reference;
  reference.push_back(std::move(out_));
  if (context_.problem.c.lse) reference.push_back(std::move(lse_));
  return reference;
}

}  // namespace attest
