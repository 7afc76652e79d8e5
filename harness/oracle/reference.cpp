#include "oracle/reference.h"

#include <numeric>

#include "inputs/random.h"
#include "oracle/backward.h"
#include "oracle/forward.h"

namespace attest {
namespace {

// All indices below `size`, or about `wanted` of them. Overflows show at the end, so the last ones are always in.
std::vector<int64_t> sample(const Case& c, int64_t size, int64_t wanted) {
  std::set<int64_t> chosen;
  if (c.checked_rows == 0 || size <= wanted) {
    std::vector<int64_t> all(size);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const RandomRow random(c.seed, Stream::targets, size, 0, 0);
  for (int64_t i = 0; i < wanted; ++i)
    chosen.insert(i % 3 == 0 ? size - 1 - i / 3 : i == 1 ? 0 : random.below(size, i));
  return {chosen.begin(), chosen.end()};
}

}  // namespace

Reference compute_reference(const Problem& problem, const ReferenceOptions& options) {
  const Case& c = problem.c;
  const Context context{problem, options, Roundoff(c.dtype, options.precision)};
  Forward forward(context);
  std::optional<Backward> backward;
  if (c.backward) backward.emplace(context);
  // dk and dv need every query of their heads.
  const std::vector<int64_t> rows = sample(c, c.q_len, c.backward ? c.q_len : c.checked_rows);
  for (const int64_t unit : sample(c, c.batch * c.kv_heads, sampled_heads)) {
    const Keys keys = load_keys(context, unit / c.kv_heads, unit % c.kv_heads);
    if (backward) backward->begin(keys);
    for (const int64_t member : sample(c, c.group(), c.backward ? c.group() : sampled_heads)) {
      const int64_t head =
          options.misreading.interleaved_groups ? member * c.kv_heads + keys.head : keys.head * c.group() + member;
      for (size_t first = 0; first < rows.size(); first += block_rows) {
        const Block block =
            weigh(context, keys, head, std::span(rows).subspan(first, std::min(block_rows, rows.size() - first)));
        const BlockOutput output = forward.add(keys, block);
        if (backward) backward->add(keys, block, output);
      }
      if (backward) backward->end_query_head();
    }
    if (backward) backward->end(keys);
  }
  Reference reference = forward.take();
  if (backward) std::ranges::move(backward->take(), std::back_inserter(reference));
  return reference;
}

}  // namespace attest
