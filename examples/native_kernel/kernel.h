#pragma once
#include <attest/sdk.h>

inline void my_attention(attest::Task& task) {
  const attest::Attention a = attest::read_attention(task);
  if (a.head_dim > 256) throw attest::Refusal("head sizes above 256 are not supported");
  for (int64_t row = 0; row < a.batch * a.q_heads * a.q_len; ++row) {
    const int64_t i = row % a.q_len, h = row / a.q_len % a.q_heads, b = row / a.q_len / a.q_heads;
    double max = -HUGE_VAL, sum = 0;
    std::vector<double> out(a.v_head_dim);
    for (int64_t j = 0; j < a.kv_len; ++j) {
      double score = 0;
      for (int64_t d = 0; d < a.head_dim; ++d) score += a.q.at({b, h, i, d}) * a.k.at({b, a.kv_head(h), j, d});
      score = score * a.scale + a.bias(b, h, i, j);
      if (score == -HUGE_VAL) continue;
      const double top = std::max(max, score), keep = std::exp(max - top), weight = std::exp(score - top);
      for (int64_t d = 0; d < a.v_head_dim; ++d) out[d] = out[d] * keep + weight * a.v.at({b, a.kv_head(h), j, d});
      max = top, sum = sum * keep + weight;
    }
    for (int64_t d = 0; d < a.v_head_dim; ++d) a.out.set({b, h, i, d}, sum == 0 ? 0 : out[d] / sum);
  }
}
