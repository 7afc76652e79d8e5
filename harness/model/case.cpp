#include "model/case.h"

#include "base/strings.h"

namespace attest {

std::vector<int64_t> Case::step_lengths() const {
  if (steps.empty()) return {q_len};
  std::vector<int64_t> lengths;
  for (const std::string& step : split(steps, '+')) lengths.push_back(std::stoll(step));
  return lengths;
}

}  // namespace attest
