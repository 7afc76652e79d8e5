#include "oracle/backward.h"

namespace attest {
namespace {

Matrix scaled(const Matrix& a, double factor) {
  return tabulate(a.rows, a.columns, [&](int64_t i) { return [=, row = a[i]](int64_t j) { return row[j] * factor; }; });
}

// var(c·dS) in a sum that adds the relative variance `sums`.
Magnitudes score_variances(const Context& context, const Block& block, const ScoreGradient& gradient, double sums,
                           bool with_delta) {
  const double c2 = square(context.problem.c.scale), underflow = context.model.t * std::max(1.0, c2);
  return Magnitudes(block.map([&](int64_t i, BlockRow r) {
    return [=, ds = gradient.ds[i], variance = gradient.variance[i],
            var_delta = with_delta ? gradient.var_delta[i] : 0](int64_t j) {
      return c2 * (variance[j] + sums * square(ds[j]) + r.p2[j] * var_delta) + r.visible[j] * underflow;
    };
  }));
}

}  // namespace

Backward::Backward(const Context& context, size_t rows, size_t heads)
    : context_(context), c_(context.problem.c), model_(context.model), stored_kv_(model_.stored_dkv(c_)) {
  dq_ = {"dq", c_.dtype, q_shape(c_), context.drift(c_.kv_len)};
  dk_ = {"dk", c_.dtype, k_shape(c_), context.drift(c_.q_len * c_.group())};
  dv_ = {"dv", c_.dtype, v_shape(c_), dk_.drift};
  // Once through the scores, and once in the gradient's own product with the scale.
  for (Expected* gradient : {&dq_, &dk_}) gradient->drift += 2 * context.model.prescaling_gain(c_.scale);
  if (c_.mask_grad) dmask_ = {"dmask", c_.mask_dtype, context.problem.mask->shape};
  if (context.coherent()) {
    const size_t score_causes = context.coherent_q() ? 4 : 3, weight_causes = context.coherent_q() ? 3 : 2;
    dq_.coherent.resize(score_causes);
    dmask_.coherent.resize(score_causes);
    dk_.coherent.resize(score_causes + 1);
    dv_.coherent.resize(weight_causes + 1);
  }
  if (c_.needs_grad('q')) dq_.reserve(rows);
  if (c_.needs_grad('k')) dk_.reserve(heads * c_.kv_len);
  if (c_.needs_grad('v')) dv_.reserve(heads * c_.kv_len);
  for_each_row(dmask_.shape, [&](int64_t b, int64_t h, int64_t s) { dmask_.add_row(b, h, s, Demand::value); });
  std::ranges::fill(dmask_.value, 0);
  dmask_.variance = dmask_.value;
  std::ranges::fill(dmask_.coherent, dmask_.value);
}

void Backward::begin(const Keys& keys) {
  v_t_ = transposed(keys.v.values);
  v2_t_ = Magnitudes(squared(v_t_));
  k2_ = Magnitudes(squared(keys.k.values));
  const auto start = [&](const Expected& expected) {
    const auto zeros = [&] { return Matrix::zeros(c_.kv_len, expected.shape[3]); };
    KeyGradient sum{zeros(), zeros(), c_.group() == 1 ? Matrix() : zeros()};
    std::generate_n(std::back_inserter(sum.coherent), expected.coherent.size(), zeros);
    return sum;
  };
  k_sum_ = start(dk_);
  v_sum_ = start(dv_);
}

void Backward::add(const Keys& keys, const Block& block, const BlockOutput& output) {
  ScoreGradient gradient = score_gradient(context_, keys, v_t_, v2_t_, block, output);
  if (c_.mask_grad) add_dmask(keys, block, gradient);
  if (c_.softcap > 0) undo_softcap(context_, block, gradient);
  if (c_.needs_grad('q')) add_dq(keys, block, gradient);
  if (c_.needs_grad('k')) add_dk(block, gradient);
  if (c_.needs_grad('v')) add_dv(block, gradient);
  const int64_t queries = sequence_lengths(c_, keys.batch).queries;
  // A non-finite row reaches every key through 0·NaN in some sound kernels, and not in others.
  for (int64_t i = 0; i < block.p.rows; ++i) {
    const bool padding = block.rows[i] >= queries;
    if (gradient.demand[i] != Demand::value && !padding) k_sum_.demand = v_sum_.demand = Demand::anything;
  }
  if (gradient.may_overflow) raise(k_sum_.demand, Demand::value_or_nonfinite);
}

void Backward::add_dq(const Keys& keys, const Block& block, const ScoreGradient& gradient) {
  const auto times_k = [&](const Matrix& a) { return sum_over_keys(a, keys.k.values, block.keys); };
  const double a = model_.acc(c_.kv_len), stored = model_.stored_dq(c_);
  const Matrix dq = times_k(gradient.ds);
  const auto sloped = [&](int64_t i, BlockRow r) {
    return [=, g = block.slope[i]](int64_t j) { return r.p[j] * g[j]; };
  };
  const Matrix p_k = c_.softcap > 0 ? times_k(block.map(sloped)) : times_k(block.p);
  const Matrix spread =
      sum_over_keys(score_variances(context_, block, gradient, a + stored * model_.r / 2, false), k2_, block.keys);
  const double relative = model_.r * (1 + stored / 2) + a, underflow = model_.t * (1 + stored), scale = c_.scale;
  const size_t first = dq_.value.size();
  for (int64_t i = 0; i < dq.rows; ++i) {
    const Demand demand =
        std::max(gradient.demand[i], gradient.may_overflow ? Demand::value_or_nonfinite : Demand::value);
    const size_t at = dq_.add_row(keys.batch, block.head, block.rows[i], demand);
    for_each_index(c_.head_dim, [=, x = dq[i], of_scores = spread[i], mean_k = p_k[i],
                                 var_delta = square(scale) * gradient.var_delta[i], value = dq_.value.data() + at,
                                 variance = dq_.variance.data() + at](int64_t d) {
      value[d] = scale * x[d];
      variance[d] = relative * square(value[d]) + underflow + of_scores[d] + var_delta * square(mean_k[d]);
    });
  }
  for (size_t cause = 0; cause < gradient.coherent.size(); ++cause) {
    const Matrix errors = scaled(times_k(gradient.coherent[cause]), scale);
    for (int64_t i = 0; i < dq.rows; ++i)
      std::ranges::copy(errors.row(i), dq_.coherent[cause].data() + first + i * dq.columns);
  }
}

void Backward::add_dk(const Block& block, const ScoreGradient& gradient) {
  const double a_q = model_.acc(c_.q_len) + stored_kv_ * model_.r / 2;
  const Matrix c_q = scaled(block.q, c_.scale);
  add_over_queries(k_sum_.running(), gradient.ds, c_q, block.keys);
  add_over_queries(k_sum_.variance, score_variances(context_, block, gradient, a_q, true), Magnitudes(squared(block.q)),
                   block.keys);
  for (size_t cause = 0; cause < gradient.coherent.size(); ++cause) {
    add_over_queries(k_sum_.coherent[cause], gradient.coherent[cause], c_q, block.keys);
  }
  for (int64_t i = 0; i < block.p.rows; ++i) {
    for (int64_t j = 0; j < block.keys.size() && gradient.demand[i] == Demand::nonfinite; ++j) {
      for (int64_t d = 0; d < c_.head_dim && block.p(i, j) > material_weight; ++d)
        k_sum_.nonfinite.push_back({block.keys.begin + j, d});
    }
  }
}

void Backward::add_dv(const Block& block, const ScoreGradient& gradient) {
  const auto add = [&](Matrix& sum, const Matrix& a) { add_over_queries(sum, a, gradient.d_out.values, block.keys); };
  const double sums = model_.acc(c_.kv_len) + model_.acc(c_.q_len) + stored_kv_ * model_.r / 2;
  c_.dropout > 0 ? add(v_sum_.running(), block.dropped()) : add(v_sum_.running(), block.p);
  add_over_queries(v_sum_.variance, block.variances(model_, sums), gradient.d_out2, block.keys);
  if (context_.coherent()) add(v_sum_.coherent[0], block.rounding_errors(model_));
  if (context_.coherent_q()) add(v_sum_.coherent[2], block.stretch_errors());
  // Rows with equal scores have the same log-sum-exp, and so the same error in it.
  if (context_.coherent() && std::ranges::any_of(block.of_row, &RowWeights::equal_scores)) {
    add(v_sum_.coherent[1], block.map([&](int64_t i, BlockRow r) {
      const double error = block.of_row[i].equal_scores ? std::sqrt(block.of_row[i].w_score) : 0;
      return [=](int64_t j) { return error * r.p[j] * r.m[j]; };
    }));
  }
  for (const auto [i, d] : gradient.d_out.nonfinite) {
    for (int64_t j = 0; j < c_.kv_len; ++j) {
      if (block.weight(i, j) > material_weight) v_sum_.nonfinite.push_back({j, d});
    }
  }
}

void Backward::add_dmask(const Keys& keys, const Block& block, const ScoreGradient& gradient) {
  const Index& shape = dmask_.shape;
  const Roundoff stored(c_.mask_dtype);
  for (int64_t i = 0; i < block.p.rows; ++i) {
    const int64_t row =
        ((keys.batch % shape[0]) * shape[1] + block.head % shape[1]) * shape[2] + block.rows[i] % shape[2];
    for (int64_t j = 0; j < c_.kv_len; ++j) {
      const size_t at = row * shape[3] + j % shape[3];
      dmask_.value[at] += gradient.ds(i, j);
      dmask_.variance[at] += gradient.variance(i, j) + block.p2(i, j) * gradient.var_delta[i] +
                             stored.r * square(gradient.ds(i, j)) + block.visible(i, j) * (model_.t + stored.t);
      if (gradient.demand[i] != Demand::value || gradient.may_overflow) dmask_.demand[at] = Demand::anything;
      for (size_t cause = 0; cause < gradient.coherent.size(); ++cause)
        dmask_.coherent[cause][at] += gradient.coherent[cause](i, j);
    }
  }
}

void Backward::end_query_head() {
  const double relative = model_.r + model_.acc(c_.q_len), t = model_.t;
  for (KeyGradient* sum : {&k_sum_, &v_sum_}) {
    if (sum->of_head.empty()) continue;
    const int64_t size = std::ssize(sum->total.values);
    double* const part = sum->of_head[0];
    for (int64_t i = 0; i < size && context_.coherent(); ++i)
      sum->coherent.back().values[i] += model_.rounding_error(part[i]);
    for_each_index(size, [=, total = sum->total[0], variance = sum->variance[0]](int64_t i) {
      total[i] += part[i];
      variance[i] += relative * square(part[i]) + t;
      part[i] = 0;
    });
  }
}

void Backward::finish(const Keys& keys, const KeyGradient& sum, Expected& expected) const {
  const double relative = model_.r * (1 + stored_kv_ / 2) + model_.acc(c_.q_len * c_.group());
  const double underflow = model_.t * (1 + stored_kv_);
  const size_t first = expected.value.size();
  const int64_t length = sequence_lengths(c_, keys.batch).keys;
  for (int64_t j = 0; j < c_.kv_len; ++j) {
    const size_t at = expected.add_row(keys.batch, keys.head, j, j < length ? sum.demand : Demand::anything);
    for_each_index(sum.total.columns,
                   [=, x = sum.total[j], of_terms = sum.variance[j], value = expected.value.data() + at,
                    variance = expected.variance.data() + at](int64_t d) {
                     value[d] = x[d];
                     variance[d] = of_terms[d] + relative * square(x[d]) + underflow;
                   });
    for (size_t cause = 0; cause < sum.coherent.size(); ++cause)
      std::ranges::copy(sum.coherent[cause].row(j), expected.coherent[cause].data() + at);
  }
  for (const auto [j, d] : sum.nonfinite) expected.demand[first + j * sum.total.columns + d] = Demand::nonfinite;
}

void Backward::end(const Keys& keys) {
  if (c_.needs_grad('k')) finish(keys, k_sum_, dk_);
  if (c_.needs_grad('v')) finish(keys, v_sum_, dv_);
}

Reference Backward::take() {
  Reference reference;
  for (Expected* expected : {&dq_, &dk_, &dv_}) {
    if (c_.needs_grad(expected->name[1])) reference.push_back(std::move(*expected));
  }
  if (c_.mask_grad) {
    const Roundoff stored(c_.mask_dtype);
    const int64_t terms = element_count(score_shape(c_)) / std::max<int64_t>(element_count(dmask_.shape), 1);
    for (size_t i = 0; i < dmask_.value.size(); ++i) {
      dmask_.variance[i] += (model_.r + stored.r + model_.acc(terms)) * square(dmask_.value[i]) + model_.t + stored.t;
    }
    reference.push_back(std::move(dmask_));
  }
  return reference;
}

}  // namespace attest
