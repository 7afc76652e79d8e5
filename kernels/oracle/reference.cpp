#include "reference.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/where.h>

#include "sdk/worker.h"

// Tensors here are [batch, KV head, head of the group, row, column]. Names follow docs/error-model.md.
namespace attest {
namespace {

constexpr int64_t scores_per_block = 1 << 24;

// A group's heads share their keys, so their rows go through one product.
at::Tensor times(const at::Tensor& a, const at::Tensor& of_keys) {
  return a.flatten(2, 3).matmul(of_keys.squeeze(2)).unflatten(2, {a.size(2), a.size(3)});
}

at::Tensor row_sum(const at::Tensor& a) { return a.sum(-1, true); }

/// Some query rows of all heads, against the keys that any of them sees.
struct Block {
  int64_t first_row, row_count, first_key, key_count;
  at::Tensor p, p2, w;
  at::Tensor visible;  ///< L, with size 1 along the dimensions in which it does not vary.

  at::Tensor rows(const at::Tensor& a) const { return a.narrow(3, first_row, row_count); }
  at::Tensor keys(const at::Tensor& a) const { return a.narrow(3, first_key, key_count); }
};

class Computation {
 public:
  Computation(const Operands& operands, const ModelConstants& model)
      : m_(model),
        kv_heads_(operands.k.size(1)),
        q_(wide(operands.q)),
        k_(wide(operands.k)),
        v_(wide(operands.v)),
        v2_(v_.square()),
        k_norms_(row_sum(k_.square()).sqrt()),
        host_ranges_(operands.key_ranges),
        ranges_(host_ranges_.to(q_.device())),
        at_edge_(q_.new_zeros({}, at::kBool)) {
    if (const at::Tensor& mask = operands.mask; mask.defined())
      mask_ = grouped(mask.expand({-1, -1, q_.size(3), k_.size(3)}));
    out_ = zeros({q_.size(0), kv_heads_, q_.size(2), q_.size(3), v_.size(4)});
    if (!operands.grad_out.defined()) return;
    d_out_ = wide(operands.grad_out);
    k2_ = k_.square();
    dq_ = zeros(q_.sizes());
    // Each query head's part is kept apart, since each is rounded.
    dk_ = zeros({q_.size(0), kv_heads_, q_.size(2), k_.size(3), k_.size(4)});
    dv_ = zeros({q_.size(0), kv_heads_, q_.size(2), v_.size(3), v_.size(4)});
  }

  std::map<std::string, Expected> run() {
    const int64_t queries = q_.size(3), per_row = q_.size(0) * kv_heads_ * q_.size(2) * k_.size(3);
    const int64_t step = std::max<int64_t>(scores_per_block / per_row, 1);
    for (int64_t first = 0; first < queries; first += step) {
      const int64_t count = std::min(step, queries - first);
      const auto ranges = host_ranges_.accessor<int32_t, 2>();
      const int64_t begin = ranges[first][0], end = ranges[first + count - 1][1];  // Both only grow.
      if (end <= begin) throw Refusal("a block of rows sees no key");
      Block block{first, count, begin, end - begin};
      weigh(block, ranges[first + count - 1][0] > begin || ranges[first][1] < end);
      const at::Tensor own = add_forward(block);
      if (d_out_.defined()) add_backward(block, own);
    }
    if (at_edge_.item<bool>()) throw Refusal("its scores are huge or all equal");
    std::map<std::string, Expected> all = {{"out", out_}};
    if (d_out_.defined()) all.insert({{"dq", dq_}, {"dk", sum_of_group(dk_)}, {"dv", sum_of_group(dv_)}});
    for (auto& [name, expected] : all) expected = {expected.value.flatten(1, 2), expected.variance.flatten(1, 2)};
    return all;
  }

 private:
  at::Tensor grouped(const at::Tensor& a) const {
    return a.size(1) == 1 ? a.unsqueeze(1) : a.unflatten(1, {kv_heads_, -1});
  }
  at::Tensor wide(const at::Tensor& a) const {
    return a.to(at::kDouble, false, false, at::MemoryFormat::Contiguous).unflatten(1, {kv_heads_, -1});
  }
  Expected zeros(at::IntArrayRef sizes) const { return {q_.new_zeros(sizes), q_.new_zeros(sizes)}; }

  void weigh(Block& block, bool is_ragged) {
    const at::Tensor q = block.rows(q_);
    at::Tensor s = times(q * m_.scale, block.keys(k_).mT());
    at::Tensor seen = q.new_ones({1, 1, 1, 1, block.key_count}, at::kBool);
    if (is_ragged) {
      const at::Tensor ranges = ranges_.narrow(0, block.first_row, block.row_count);
      const at::Tensor key = at::arange(block.first_key, block.first_key + block.key_count, ranges.options());
      seen = seen & (key >= ranges.narrow(1, 0, 1)) & (key < ranges.narrow(1, 1, 1));
    }
    if (mask_.defined()) {
      const at::Tensor mask = block.rows(mask_).narrow(4, block.first_key, block.key_count);
      if (mask.is_floating_point()) s += mask;
      seen = seen & (mask.is_floating_point() ? mask > -HUGE_VAL : mask);
    }
    const bool hides = is_ragged || mask_.defined();
    if (hides) s.masked_fill_(~seen, -HUGE_VAL);
    const at::Tensor empty = ~seen.any(-1, true), q_norm = row_sum(q.square()).sqrt();
    const at::Tensor largest_product = q_norm * at::where(seen, block.keys(k_norms_).mT(), 0).amax(-1, true);
    const at::Tensor norms = std::abs(m_.scale) * largest_product, top = s.amax(-1, true).masked_fill_(empty, 0).abs();
    const at::Tensor of_running_sum = (m_.u32 * top.minimum(norms)).square() * q.size(-1) / 3;
    const at::Tensor w_score = (2 * m_.u32 * (norms + top)).square().maximum(of_running_sum);
    at_edge_ |= ((w_score > 1.0 / 256) | (largest_product > 1e30) | ((q_norm == 0) & mask_.defined())).any();
    block.w = m_.w + w_score;
    block.p = s.softmax(-1);
    if (hides) block.p.masked_fill_(empty, 0);
    block.p2 = block.p.square();
    block.visible = seen.to(at::kDouble);
  }

  // Returns the part of var(out) that the model calls `own`.
  at::Tensor add_forward(const Block& block) {
    const at::Tensor o = times(block.p, block.keys(v_)), o2 = o.square(), spread = times(block.p2, block.keys(v2_));
    at::Tensor own =
        (m_.r + m_.acc_keys) * o2 + m_.acc_keys * spread + m_.t * (1 + block.visible.matmul(block.keys(v2_)));
    block.rows(out_.value).copy_(o);
    block.rows(out_.variance).copy_(own + block.w * (spread + o2 * row_sum(block.p2)));
    return own;
  }

  void add_backward(const Block& block, const at::Tensor& own) {
    const double a = m_.acc_keys, c2 = m_.scale * m_.scale, underflow = m_.t * std::max(1.0, c2);
    const double a_k = a + m_.stored_dq * m_.r / 2, a_q = m_.acc_queries + m_.stored_dkv * m_.r / 2;
    const at::Tensor q = block.rows(q_), q2 = q.square(), k = block.keys(k_), k2 = block.keys(k2_);
    const at::Tensor d_out = block.rows(d_out_), d_out2 = d_out.square();
    at::Tensor dp = times(d_out, block.keys(v_).mT()), p_dp = block.p * dp;
    const at::Tensor delta = row_sum(p_dp), delta2 = delta.square();
    const at::Tensor var_delta = row_sum(d_out2 * own) + (a + m_.acc_values) * delta2 +
                                 block.w * (row_sum(p_dp.square_()) + delta2 * row_sum(block.p2));
    p_dp.reset();
    at::Tensor lead = dp.sub_(delta);
    at::Tensor ds = block.p * lead;
    block.rows(dq_.value).copy_(m_.scale * times(ds, k));
    block.keys(dk_.value) += ds.mT().matmul(m_.scale * q);
    block.keys(dv_.value) += block.p.mT().matmul(d_out);

    const at::Tensor& ds2 = ds.square_();
    // var(dS), but for the underflow of dS itself.
    at::Tensor variance =
        times(m_.acc_values * d_out2, block.keys(v2_).mT()).add_(m_.acc_values * delta2).mul_(block.p2);
    variance.addcmul_(ds2, block.w + a).addcmul_(lead.square_(), block.visible, m_.t);
    const at::Tensor visible_t = block.visible.expand({-1, -1, -1, block.row_count, -1}).mT();
    block.rows(dq_.variance)
        .copy_((m_.r * (1 + m_.stored_dq / 2) + a) * block.rows(dq_.value).square() + m_.t * (1 + m_.stored_dq) +
               underflow * block.visible.matmul(k2) +
               c2 * (times(variance, k2) + a_k * times(ds2, k2) + var_delta * times(block.p, k).square()));
    block.keys(dk_.variance) += variance.mT().matmul(c2 * q2) + ds2.mT().matmul(c2 * a_q * q2) +
                                block.p2.mT().matmul(c2 * var_delta * q2) + visible_t.matmul(underflow * q2);
    block.keys(dv_.variance) += block.p2.mT().matmul((block.w + a + a_q) * d_out2) + visible_t.matmul(m_.t * d_out2);
  }

  Expected sum_of_group(Expected parts) const {
    if (parts.value.size(2) > 1) parts.variance += (m_.r + m_.acc_queries) * parts.value.square() + m_.t;
    const at::Tensor value = parts.value.sum(2, true);
    return {value, parts.variance.sum(2, true) + (m_.r * (1 + m_.stored_dkv / 2) + m_.acc_group) * value.square() +
                       m_.t * (1 + m_.stored_dkv)};
  }

  ModelConstants m_;
  int64_t kv_heads_;
  at::Tensor q_, k_, v_, v2_, k_norms_, host_ranges_, ranges_, at_edge_, mask_, d_out_, k2_;
  Expected out_, dq_, dk_, dv_;
};

}  // namespace

std::map<std::string, Expected> compute_reference(const Operands& operands, const ModelConstants& model) {
  return Computation(operands, model).run();
}

}  // namespace attest
