#include "oracle/reference.h"

#include <atomic>
#include <numeric>
#include <utility>

#include "inputs/random.h"
#include "oracle/backward.h"
#include "oracle/code_errors.h"
#include "oracle/forward.h"
#include "system/parallel.h"

namespace attest {
namespace {

constexpr double scores_per_thread = 1 << 22;
constexpr double extra_workspace = 1 << 30;  // What further threads may take.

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

/// What is checked. It is worked through in steps of one block of rows; `rows` vary fastest.
struct Scope {
  std::vector<int64_t> units;    ///< KV heads, counted through the batch.
  std::vector<int64_t> members;  ///< Of a group.
  std::vector<int64_t> rows;

  // Even with no query, a KV head has gradients.
  size_t blocks() const { return std::max<size_t>((rows.size() + block_rows - 1) / block_rows, 1); }
  size_t steps_per_unit() const { return std::max<size_t>(members.size(), 1) * blocks(); }
};

Scope scope_of(const Case& c, const ReferenceOptions& options) {
  if (const auto& at = options.only_row)
    return {{(*at)[0] * c.kv_heads + (*at)[1] / c.group()}, {(*at)[1] % c.group()}, {(*at)[2]}};
  // dk and dv need every query of their heads.
  return {sample(c, c.batch * c.kv_heads, sampled_heads), sample(c, c.group(), c.backward ? c.group() : sampled_heads),
          sample(c, c.q_len, c.backward ? c.q_len : c.checked_rows)};
}

// Most rows of a step with a long chunk beside decodes are padding.
std::span<const int64_t> without_padding(const Case& c, int64_t batch, std::span<const int64_t> rows) {
  if (!c.is_serving_step() || c.backward) return rows;
  return {rows.begin(), std::ranges::lower_bound(rows, c.seqs[batch].queries)};
}

// With gradients, the steps must be those of whole units.
Reference compute_steps(const Context& context, const Scope& scope, size_t begin, size_t end) {
  const Case& c = context.problem.c;
  const size_t per_unit = scope.steps_per_unit(), rows = (end - begin) * std::min(block_rows, scope.rows.size());
  Forward forward(context, rows);
  std::optional<Backward> backward;
  if (c.backward) backward.emplace(context, rows, (end - begin) / per_unit);
  for (size_t step = begin; step < end;) {
    const int64_t unit = scope.units[step / per_unit];
    const Keys keys = load_keys(context, unit / c.kv_heads, unit % c.kv_heads);
    if (backward) backward->begin(keys);
    std::map<int64_t, CodeSteps> steps_by_head;
    for (const size_t last = std::min(end, (step / per_unit + 1) * per_unit); step < last; ++step) {
      if (scope.members.empty() || scope.rows.empty()) continue;
      const int64_t member = scope.members[step % per_unit / scope.blocks()];
      const int64_t head = context.options.misreading.interleaved_groups ? member * c.kv_heads + keys.head
                                                                         : keys.head * c.group() + member;
      const size_t first = step % scope.blocks() * block_rows, count = std::min(block_rows, scope.rows.size() - first);
      const std::span<const int64_t> block_of_rows = without_padding(c, keys.batch, {&scope.rows[first], count});
      if (block_of_rows.empty()) continue;
      if (!steps_by_head.contains(head)) steps_by_head[head] = steps_of_head(context, keys, head);
      const Block block = weigh(context, keys, head, steps_by_head[head], block_of_rows);
      const BlockOutput output = forward.add(keys, block);
      if (backward) backward->add(keys, block, output);
      if (backward && first + count == scope.rows.size()) backward->end_query_head();
    }
    if (backward) backward->end(keys);
  }
  Reference reference = forward.take();
  if (backward) std::ranges::move(backward->take(), std::back_inserter(reference));
  return reference;
}

double one_threads_bytes(const Case& c) {
  const auto kv_len = static_cast<double>(c.kv_len), keys = kv_len * static_cast<double>(c.head_dim + c.v_head_dim);
  const double block = kv_len * static_cast<double>(std::min<int64_t>(c.q_len, block_rows));
  return sizeof(double) * (c.backward ? 12 * keys + 14 * block : 2.5 * keys + 6 * block);
}

size_t most_threads(const Case& c) {
  const double rows =
      static_cast<double>(c.checked_rows > 0 && !c.backward ? std::min(c.checked_rows, c.q_len) : c.q_len);
  const double scores =
      static_cast<double>(c.batch) * static_cast<double>(c.q_heads) * rows * static_cast<double>(c.kv_len);
  // Every head adds to the mask's gradient.
  if (c.mask_grad || scores < 2 * scores_per_thread) return 1;
  return static_cast<size_t>(
      std::min({1 + extra_workspace / one_threads_bytes(c), scores / scores_per_thread, 1.0 * core_count()}));
}

}  // namespace

double workspace_bytes(const Case& c) { return one_threads_bytes(c) * static_cast<double>(most_threads(c)); }

Reference compute_reference(const Problem& problem, const ReferenceOptions& options) {
  static std::atomic<int> running;
  const int others = running++;
  const std::shared_ptr<void> leave(nullptr, [](void*) { --running; });

  const Case& c = problem.c;
  Precision precision = options.precision;
  if (options.misreading.vanishing != Misreading::Vanishing::none)
    precision.insert({PrecisionClass::requantised_q, PrecisionClass::fp8_weights});
  Context context{problem, options, Roundoff(c, precision)};
  if (options.misreading.unlifted_weights) context.model.least_lift = 1;
  const Scope scope = scope_of(c, options);
  const size_t grain = c.backward ? scope.steps_per_unit() : 1, steps = scope.units.size() * scope.steps_per_unit();
  const size_t threads =
      std::min({most_threads(c), steps / grain, static_cast<size_t>(std::max(core_count() - others, 1))});
  if (threads <= 1) return compute_steps(context, scope, 0, steps);

  std::vector<Reference> parts(std::min(4 * threads, steps / grain));
  const auto start_of = [&](size_t part) { return steps / grain * part / parts.size() * grain; };
  parallel_for(parts.size(), threads, [&](size_t part, size_t) {
    parts[part] = compute_steps(context, scope, start_of(part), start_of(part + 1));
  });
  Reference whole = std::move(parts.front());
  for (size_t i = 0; i < whole.size(); ++i) {
    size_t rows = whole[i].rows.size();
    for (size_t part = 1; part < parts.size(); ++part) rows += parts[part][i].rows.size();
    whole[i].reserve(rows);
    for (size_t part = 1; part < parts.size(); ++part) whole[i].append(std::exchange(parts[part][i], {}));
  }
  return whole;
}

}  // namespace attest
