#include "oracle/forward.h"

#include <numeric>

namespace attest {

Forward::Forward(const Context& context) : context_(context) {
  const Case& c = context.problem.c;
  out_ = {"out", c.dtype, out_shape(c), context.drift(c.kv_len)};
  lse_ = {"lse", lse_dtype(c), lse_shape(c)};
  if (context.coherent()) out_.coherent.resize(1);
}

BlockOutput Forward::add(const Keys& keys, const Block& block) {
  const Case& c = context_.problem.c;
  const Roundoff& model = context_.model;
  const Matrix& v = keys.v.values;
  const double a = model.acc(c.kv_len);
  BlockOutput output{c.dropout > 0 ? product(block.dropped(), v) : product(block.p, v)};
  const Matrix spread = product(block.map([&](int64_t i, int64_t j) {
    return ((a + block.of_row[i].w) * block.p2(i, j) + model.t * block.visible(i, j)) * square(block.m(i, j));
  }),
                                keys.v2);
  const Matrix coherent = context_.coherent() ? product(block.rounding_errors(model), v) : Matrix();

  const bool sum_may_overflow = keys.max_v * static_cast<double>(c.kv_len) > model.largest_sum;
  for (int64_t i = 0; i < block.p.rows; ++i) {
    const RowWeights& row = block.of_row[i];
    const double relative = model.r + a + row.w * std::reduce(block.p2.row(i).begin(), block.p2.row(i).end());
    const size_t at = out_.add_row(keys.batch, block.head, block.rows[i]);
    Demand worst = std::max(row.demand, sum_may_overflow ? Demand::value_or_nonfinite : Demand::value);
    for (int64_t d = 0; d < c.v_head_dim; ++d) {
      out_.value[at + d] = output.o(i, d);
      out_.variance[at + d] = relative * square(output.o(i, d)) + spread(i, d) + model.t;
      out_.demand[at + d] = worst;
      if (context_.coherent()) out_.coherent[0][at + d] = coherent(i, d);
    }
    for (const auto [j, d] : keys.v.nonfinite) {
      raise(out_.demand[at + d],
            block.p(i, j) * block.m(i, j) > material_weight ? Demand::nonfinite : Demand::value_or_nonfinite);
      raise(worst, out_.demand[at + d]);
    }
    output.worst.push_back(worst);
  }
  if (c.lse) add_lse(keys, block);
  return output;
}

void Forward::add_lse(const Keys& keys, const Block& block) {
  const Roundoff& model = context_.model;
  for (int64_t i = 0; i < block.p.rows; ++i) {
    const RowWeights& row = block.of_row[i];
    const size_t at = lse_.add_row(keys.batch, block.head, block.rows[i]);
    lse_.value[at] = row.lse;
    lse_.variance[at] = row.w - model.r * (1 - sum_of_squares(block.p.row(i))) + model.acc(block.p.columns) +
                        square(2 * model.u32 * row.lse);
    // Libraries disagree on the sum of no key: -inf, +inf or 0.
    lse_.demand[at] = row.empty ? Demand::anything : row.demand;
  }
}

Reference Forward::take() {
  Reference reference;
  reference.push_back(std::move(out_));
  if (context_.problem.c.lse) reference.push_back(std::move(lse_));
  return reference;
}

}  // namespace attest
