#include "model/case.h"

#include "base/strings.h"

namespace attest {

std::vector<int64_t> Case::step_lengths() const {
  if (steps.empty()) return {q_len};
  std::vector<int64_t> lengths;
  for (const std::string& step : split(steps, '+')) lengths.push_back(std::stoll(step));
  return lengths;
}

void Case::set_sequences(const std::vector<Lengths>& lengths) {
  seqs = Sequences(lengths);
  batch = seqs.size();
  q_len = seqs.longest().queries;
  kv_len = seqs.longest().keys;
  varlen = true;
}

}  // namespace attest
