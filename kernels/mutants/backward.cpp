#include <numeric>

#include "head.h"

namespace attest::mutants {
namespace {

using enum Fault;

void add_mask_gradient(const Head& head, int64_t query, const Floats& ds, Floats& dmask) {
  const auto& shape = head.x.dmask->shape;
  const int64_t row = ((head.keys.batch % shape[0]) * shape[1] + head.index % shape[1]) * shape[2] + query % shape[2];
  for (int64_t j = 0; j < std::ssize(ds); ++j) {
    if (head.has(zero_bias_has_no_grad) && head.x.mask->at(head.keys.batch, head.index, query, j) == 0) continue;
    float& sum = dmask[row * shape[3] + j % shape[3]];
    sum = head.has(mask_grad_overwritten) ? ds[j] : sum + ds[j];
  }
}

void add_row(const Head& head, int64_t i, float lse, KeyGradients& sums, Floats& dmask) {
  const Operands& x = head.x;
  const Keys& keys = head.keys;
  const int64_t end = head.key_end(i, true), tile = head.design.query_tile;
  const Floats q = head.load_row(x.q, i);
  Floats d_out = head.load_row(*x.grad_out, i);
  if (head.has(grad_through_f16)) {
    for (float& value : d_out) value = static_cast<float>(round_to(DType::f16, value));
  }
  Floats p(end), slopes(end, 1), ds(end), dropped(end), dq(q.size());
  head.score(i, q, 0, p, true, head.has(softcap_slope_omitted) ? nullptr : slopes.data());
  add_weighted_rows(ds, d_out, keys.v_t.values.data(), keys.count, head.design.truncates_sums);
  for (int64_t j = 0; j < end; ++j) {
    const float kept = head.kept(i, j, true);
    p[j] = std::isinf(lse) && lse < 0 ? 0 : head.exp(p[j] - lse);
    dropped[j] = head.operand(p[j]) * kept;
    ds[j] = (head.design.stores_scores ? head.stored(ds[j]) : ds[j]) * kept;
  }
  float delta = head.design.delta_from_weights ? std::inner_product(p.begin(), p.end(), ds.begin(), 0.0f) : 0;
  for (int64_t d = 0; d < (head.has(delta_omitted) ? 64 : std::ssize(d_out)) && !head.design.delta_from_weights; ++d) {
    delta += d_out[d] * x.out.at(keys.batch, head.index, i, d);
  }
  for (int64_t j = 0; j < end; ++j) ds[j] = p[j] * (ds[j] - delta);
  if (x.dmask) add_mask_gradient(head, i, ds, dmask);
  for (int64_t j = 0; j < end; ++j) ds[j] = head.operand(ds[j] * slopes[j]);

  add_weighted_rows(dq, ds, keys.k.values.data(), keys.k.width, head.design.truncates_sums);
  for (int64_t d = 0; d < std::ssize(dq) && x.dq; ++d) x.dq->set(keys.batch, head.index, i, d, dq[d] * x.scale);
  if (head.has(backward_query_tail_dropped) && i >= head.queries / tile * tile) return;
  const float scale = head.has(dk_unscaled) ? 1 / std::sqrt(static_cast<float>(q.size())) : x.scale;
  for (float& value : ds) value *= scale;
  add_outer_product(sums.dk.values.data(), ds, q);
  if (!head.has(dv_needs_dk)) add_outer_product(sums.dv.values.data(), dropped, d_out);
}

}  // namespace

void backward(const Head& head, const Floats& lse, KeyGradients& sums, Floats& dmask) {
  const Design& design = head.design;
  const bool apart = design.rounds_group_parts || head.has(group_overwritten);
  KeyGradients others{{0, 0}, {0, 0}};
  if (apart) others = std::exchange(sums, {{head.keys.count, sums.dk.width}, {head.keys.count, sums.dv.width}});
  const auto round_sums = [&] {
    for (Block* block : {&sums.dk, &sums.dv})
      std::ranges::transform(block->values, block->values.begin(), [&](float x) { return head.stored(x); });
  };
  for (int64_t i = 0; i < head.queries; ++i) {
    add_row(head, i, lse[i], sums, dmask);
    if (design.stores_accumulators && i % design.query_tile == design.query_tile - 1) round_sums();
  }
  if (!design.rounds_group_parts) return;
  round_sums();
  std::ranges::transform(sums.dk.values, others.dk.values, sums.dk.values.begin(), std::plus());
  std::ranges::transform(sums.dv.values, others.dv.values, sums.dv.values.begin(), std::plus());
}

}  // namespace attest::mutants
