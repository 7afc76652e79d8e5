#include "oracle/backward.h"

#include <utility>

namespace attest {
namespace {

constexpr size_t score_causes = 3;
constexpr size_t weight_causes = 2;

Matrix scaled(Matrix a, double factor) {
  for (double& x : a.values) x *= factor;
  return a;
}

}  // namespace

Backward::Backward(const Context& context)
    : context_(context),
      c_(context.problem.c),
      model_(context.model),
      stored_kv_(model_.stored_roundings(c_.group() * ((c_.q_len + 31) / 32))) {
  dq_ = {"dq", c_.dtype, q_shape(c_), context.drift(c_.kv_len)};
  dk_ = {"dk", c_.dtype, k_shape(c_), context.drift(c_.q_len * c_.group())};
  dv_ = {"dv", c_.dtype, v_shape(c_), dk_.drift};
  if (c_.mask_grad) dmask_ = {"dmask", c_.mask_dtype, context.problem.mask->shape};
  if (context.coherent()) {
    dq_.coherent.resize(score_causes);
    dmask_.coherent.resize(score_causes);
    dk_.coherent.resize(score_causes + 1);
    dv_.coherent.resize(weight_causes + 1);
  }
  for_each_row(dmask_.shape, [&](int64_t b, int64_t h, int64_t s) { dmask_.add_row(b, h, s); });
}

void Backward::begin(const Keys& keys) {
  v_t_ = transposed(keys.v.values);
  v2_t_ = squared(v_t_);
  k2_ = squared(keys.k.values);
  const auto start = [&](const Expected& expected) {
    const Matrix zeros(c_.kv_len, expected.shape[3]);
    return KeyGradient{zeros, zeros, zeros, std::vector(expected.coherent.size(), zeros)};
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
  const Matrix& k = keys.k.values;
  const double c2 = square(c_.scale), a = model_.acc(c_.kv_len),
               stored = model_.stored_roundings((c_.kv_len + 511) / 512);
  const Matrix dq = product(gradient.ds, k);
  const Matrix p_k = product(
      block.map([&](int64_t i, int64_t j) { return block.p(i, j) * (c_.softcap > 0 ? block.slope(i, j) : 1); }), k);
  const Matrix spread = product(block.map([&](int64_t i, int64_t j) {
    return c2 * (gradient.variance(i, j) + (a + stored * model_.r / 2) * square(gradient.ds(i, j))) +
           block.visible(i, j) * model_.t * std::max(1.0, c2);
  }),
                                k2_);
  const size_t first = dq_.value.size();
  for (int64_t i = 0; i < dq.rows; ++i) {
    const size_t at = dq_.add_row(keys.batch, block.head, block.rows[i]);
    for (int64_t d = 0; d < c_.head_dim; ++d) {
      const double x = dq_.value[at + d] = c_.scale * dq(i, d);
      dq_.variance[at + d] = (model_.r * (1 + stored / 2) + a) * square(x) + model_.t * (1 + stored) + spread(i, d) +
                             c2 * gradient.var_delta[i] * square(p_k(i, d));
      dq_.demand[at + d] =
          std::max(gradient.demand[i], gradient.may_overflow ? Demand::value_or_nonfinite : Demand::value);
    }
  }
  for (size_t cause = 0; cause < gradient.coherent.size(); ++cause) {
    std::ranges::copy(scaled(product(gradient.coherent[cause], k), c_.scale).values,
                      dq_.coherent[cause].begin() + first);
  }
}

void Backward::add_dk(const Block& block, const ScoreGradient& gradient) {
  const double c2 = square(c_.scale), a_q = model_.acc(c_.q_len) + stored_kv_ * model_.r / 2;
  const Matrix c_q = scaled(block.q, c_.scale);
  add_transposed_product(k_sum_.of_head, gradient.ds, c_q);
  add_transposed_product(k_sum_.variance, block.map([&](int64_t i, int64_t j) {
    return c2 * (gradient.variance(i, j) + a_q * square(gradient.ds(i, j)) + block.p2(i, j) * gradient.var_delta[i]) +
           block.visible(i, j) * model_.t * std::max(1.0, c2);
  }),
                         squared(block.q));
  for (size_t cause = 0; cause < gradient.coherent.size(); ++cause) {
    add_transposed_product(k_sum_.coherent[cause], gradient.coherent[cause], c_q);
  }
  for (int64_t i = 0; i < block.p.rows; ++i) {
    for (int64_t j = 0; j < c_.kv_len && gradient.demand[i] == Demand::nonfinite; ++j) {
      for (int64_t d = 0; d < c_.head_dim && block.p(i, j) > material_weight; ++d) k_sum_.nonfinite.push_back({j, d});
    }
  }
}

void Backward::add_dv(const Block& block, const ScoreGradient& gradient) {
  const Matrix& d_out = gradient.d_out.values;
  const double sums = model_.acc(c_.kv_len) + model_.acc(c_.q_len) + stored_kv_ * model_.r / 2;
  const Matrix dropped = block.dropped();
  add_transposed_product(v_sum_.of_head, dropped, d_out);
  add_transposed_product(v_sum_.variance, block.map([&](int64_t i, int64_t j) {
    return ((block.of_row[i].w + sums) * block.p2(i, j) + model_.t * block.visible(i, j)) * square(block.m(i, j));
  }),
                         squared(d_out));
  if (context_.coherent()) {
    add_transposed_product(v_sum_.coherent[0], block.rounding_errors(model_), d_out);
    // Rows with equal scores have the same log-sum-exp, and so the same error in it.
    add_transposed_product(v_sum_.coherent[1], block.map([&](int64_t i, int64_t j) {
      return block.of_row[i].equal_scores ? std::sqrt(block.of_row[i].w_score) * dropped(i, j) : 0;
    }),
                           d_out);
  }
  for (const auto [i, d] : gradient.d_out.nonfinite) {
    for (int64_t j = 0; j < c_.kv_len; ++j) {
      if (dropped(i, j) > material_weight) v_sum_.nonfinite.push_back({j, d});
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
  for (KeyGradient* sum : {&k_sum_, &v_sum_}) {
    for (size_t i = 0; i < sum->total.values.size(); ++i) {
      const double x = std::exchange(sum->of_head.values[i], 0);
      sum->total.values[i] += x;
      if (c_.group() == 1) continue;
      sum->variance.values[i] += (model_.r + model_.acc(c_.q_len)) * square(x) + model_.t;
      if (context_.coherent()) sum->coherent.back().values[i] += model_.rounding_error(x);
    }
  }
}

void Backward::finish(const Keys& keys, const KeyGradient& sum, Expected& expected) const {
  const double relative = model_.r * (1 + stored_kv_ / 2) + model_.acc(c_.q_len * c_.group());
  const size_t first = expected.value.size();
  const int64_t length = sequence_lengths(c_, keys.batch).keys;
  for (int64_t j = 0; j < c_.kv_len; ++j) {
    const size_t at = expected.add_row(keys.batch, keys.head, j);
    for (int64_t d = 0; d < sum.total.columns; ++d) {
      expected.value[at + d] = sum.total(j, d);
      expected.variance[at + d] = sum.variance(j, d) + relative * square(sum.total(j, d)) + model_.t * (1 + stored_kv_);
      expected.demand[at + d] = j < length ? sum.demand : Demand::anything;
      for (size_t cause = 0; cause < sum.coherent.size(); ++cause)
        expected.coherent[cause][at + d] = sum.coherent[cause](j, d);
    }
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
