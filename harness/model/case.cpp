#include "model/case.h"

#include "base/strings.h"

namespace attest {

std::vector<int64_t> Case::step_lengths() const {
  if (steps.empty()) return {q_len};
  std::vector<int64_t> lengths;
  for (const std::string& step : split(steps, '+')) lengths.push_back(std::stoll(step));
  return lengths;
}

bool Case::is_ordinary() const {
  const auto values_of = [](const Case& c) {
    return std::tie(c.code_range, c.mask_pattern, c.mask_bias, c.mask_fill, c.grad_out, c.inputs, c.q_exp, c.k_exp,
                    c.v_exp, c.grad_exp, c.special, c.steps, c.primed_by, c.invalid);
  };
  static const Case defaults;
  return std::min({batch, q_heads, q_len, kv_len, head_dim, v_head_dim}) > 0 && dtype != DType::f64 && scale != 0 &&
         values_of(*this) == values_of(defaults);
}

void Case::set_sequences(const std::vector<Lengths>& lengths) {
  seqs = Sequences(lengths);
  batch = seqs.size();
  q_len = seqs.longest().queries;
  kv_len = seqs.longest().keys;
  varlen = true;
}

}  // namespace attest
