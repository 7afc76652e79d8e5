#include "plan/order.h"

#include <numeric>

#include "model/hash.h"

namespace attest {

std::vector<size_t> running_order(const std::vector<PlannedCase>& plan, std::optional<int64_t> seed, int round) {
  std::vector<size_t> order(plan.size());
  std::iota(order.begin(), order.end(), 0);
  if (!seed) return order;
  std::vector<uint64_t> keys;
  keys.reserve(plan.size());
  for (const PlannedCase& planned : plan) keys.push_back(mix(hash_of({*seed, round}) ^ hash_text(planned.id)));
  std::ranges::stable_sort(order, {}, [&](size_t index) { return keys[index]; });
  return order;
}

}  // namespace attest
