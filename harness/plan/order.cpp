#include "plan/order.h"

#include <numeric>
#include <set>

#include "model/case_id.h"
#include "model/hash.h"
#include "model/parameter.h"

namespace attest {
namespace {

// Deals out the positions as if so many equal stretches of them were walked side by side.
size_t interleaved(size_t position, size_t count, size_t stretches) {
  const size_t stretch = position % stretches;
  return stretch * (count / stretches) + std::min(stretch, count % stretches) + position / stretches;
}

// What a compiler builds a kernel for.
std::vector<Value> specialisation_of(const Case& c) {
  std::vector<Value> values = {c.q_len == 1 ? 1.0 : 0.0};
  for (const Parameter& parameter : parameters()) {
    if (parameter.role == Parameter::Role::carrier || parameter.role == Parameter::Role::feature)
      values.push_back(parameter.get(c));
  }
  return values;
}

}  // namespace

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

uint64_t shape_key(const Case& c) {
  static const Strings of_values = {"scale",      "mask_pattern", "mask_bias", "mask_fill", "grad_out",   "inputs",
                                    "q_exp",      "k_exp",        "v_exp",     "grad_exp",  "special",    "special_in",
                                    "special_at", "seed",         "repeats",   "primed_by", "out_layout", "unused"};
  Case shape = c;
  for (const std::string& name : of_values) {
    const Parameter& parameter = parameters()[parameter_index(name, {})];
    parameter.set(shape, parameter.default_in(shape));
  }
  return hash_text(case_id(shape));
}

std::vector<size_t> side_by_side(const std::vector<PlannedCase>& plan, const std::vector<size_t>& order, size_t jobs) {
  if (jobs == 1) return order;
  // Cases that cost a context lie together, and the driver makes one at a time. Spread over the run, they leave the
  // other jobs something to do. The first case of each kernel goes ahead, so that no two jobs compile the same one.
  std::vector<size_t> firsts, others;
  std::set<std::vector<Value>> seen;
  for (size_t position = 0; position < order.size(); ++position) {
    const size_t index = order[interleaved(position, order.size(), jobs)];
    (seen.insert(specialisation_of(parse_case_id(plan[index].id))).second ? firsts : others).push_back(index);
  }
  firsts.insert(firsts.end(), others.begin(), others.end());
  return firsts;
}

}  // namespace attest
