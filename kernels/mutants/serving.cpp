#include "serving.h"

#include <algorithm>

#include "head.h"
#include "serving_codes.h"

namespace attest::mutants {
namespace {

using enum Slip;
using Sequence = ServingStep::Sequence;

constexpr int64_t query_tile = 16;
constexpr int64_t few_decodes = 8;

/// A softmax in progress: the result is `out / sum`, with both relative to exp(max).
struct Running {
  float max = minus_infinity;
  float sum = 0;
  Floats out;

  // The maximum of no key is -inf, which cannot be taken off.
  float base() const { return max == minus_infinity ? 0 : max; }
  void raise_to(float higher) {
    const float before = max;
    max = std::max(max, higher);
    const float rescale = std::exp(before - base());
    sum *= rescale;
    for (float& o : out) o *= rescale;
  }
};

/// One KV head of one sequence, with the query heads that share it.
class Group {
 public:
  Group(const ServingDesign& design, const Task& task, const ServingStep& step, const Sequence& sequence, int64_t head)
      : design_(design),
        attributes_(task.call.attributes),
        step_(step),
        sequence_(sequence),
        codes_(design, step, &sequence - step.sequences.data(), head),
        loaded_(reads_tail() ? (sequence.keys + step.page_size - 1) / step.page_size * step.page_size : sequence.keys),
        k_t_(step.head_dim, loaded_),
        v_(loaded_, step.v_head_dim),
        is_skipped_(loaded_) {
    if (task.has("alibi_slopes")) slopes_ = task.input("alibi_slopes");
    if (task.has("sinks")) sinks_ = task.input("sinks");
    for (int64_t j = 0; j < loaded_; ++j) load(j, head);
  }

  void write_row(int64_t head, int64_t query) const {
    const int64_t group = step_.q_heads / step_.kv_heads, token = sequence_.first_query + query;
    const int64_t source = has(wide_group_wraps) && is_decode() ? head / group * group + head % group % 8 : head;
    Floats q(step_.head_dim);
    for (int64_t d = 0; d < step_.head_dim; ++d) q[d] = codes_.q(step_.q.at({token, source, d}), head);
    float last_lse = 0;
    const Running row = reduce(head, query, q, last_lse);
    const bool is_empty = row.sum == 0 && !(has(no_keys_nan) && sequence_.keys == 0);
    const float factor =
        codes_.out_factor() * (has(split_applies_v_scale_twice) && splits() > 1 ? codes_.out_factor() : 1);
    for (int64_t d = 0; d < step_.v_head_dim; ++d)
      step_.out.set({token, head, d}, is_empty ? 0 : row.out[d] / row.sum * factor);
    const float lse = row.max + std::log(row.sum * (has(lse_keeps_lift) ? codes_.lift() : 1));
    if (step_.lse) step_.lse->set({head, token}, has(lse_of_last_split) ? last_lse : lse);
  }

 private:
  bool has(Slip slip) const { return design_.slip == slip; }
  bool is_decode() const { return sequence_.queries == 1; }
  bool reads_tail() const {
    return step_.page_size > 0 &&
           (has(tail_values_times_zero) || has(tail_keys_plus_infinity) || has(tail_joins_maximum));
  }

  bool was_used_earlier(int64_t page) const {
    const auto uses_it = [&](const Sequence& other) { return std::ranges::count(other.pages, page) > 0; };
    return std::any_of(step_.sequences.data(), &sequence_, uses_it);
  }

  void load(int64_t j, int64_t head) {
    const int64_t size = step_.page_size;
    int64_t at = j;
    if (size > 0 && !step_.new_k) {
      if (has(page_size_as_mask)) at = j / size * size + (j & (size - 1));
      if (has(page_read_once_a_tile)) at = j / 32 * 32 / size * size + j % size;
      const int64_t page = sequence_.pages[j / size];
      is_skipped_[j] = (has(page_zero_is_null) && page == 0) || (has(shared_page_used_once) && was_used_earlier(page));
    }
    for (int64_t d = 0; d < step_.head_dim; ++d) k_t_.row(d)[j] = codes_.k(step_.key(sequence_, at, head, d));
    for (int64_t d = 0; d < v_.width; ++d) v_.row(j)[d] = codes_.v(step_.value(sequence_, at, head, d));
  }

  int64_t diagonal(int64_t query) const {
    if (has(chunk_forgets_context) && sequence_.queries > few_decodes) return query;
    return query + sequence_.keys - (has(diagonal_from_longest) ? *attributes_.max_seqlen_q : sequence_.queries);
  }

  int64_t first_visible(int64_t query) const {
    if (!attributes_.window_left || (has(decode_lacks_window) && is_decode())) return 0;
    const auto own = [&](int64_t row) { return std::max<int64_t>(diagonal(row) - *attributes_.window_left, 0); };
    if (!has(window_from_last_query)) return own(query);
    const int64_t last = std::min(query / query_tile * query_tile + query_tile, sequence_.queries) - 1;
    return std::max(own(query), own(last) / design_.key_tile * design_.key_tile);
  }

  int64_t end_of_visible(int64_t query) const {
    const bool is_causal =
        attributes_.causal != Causal::none && !(has(drafts_see_each_other) && sequence_.queries <= few_decodes);
    const std::optional<int64_t> ahead = is_causal ? std::optional<int64_t>(0) : attributes_.window_right;
    return ahead ? std::clamp<int64_t>(diagonal(query) + *ahead + 1, 0, sequence_.keys) : sequence_.keys;
  }

  // For each key, whether its block is in the query's list.
  std::vector<bool> listed_keys(int64_t head, int64_t query) const {
    std::vector<bool> listed(loaded_, !step_.block_indices);
    const int64_t token = sequence_.first_query + (has(lists_of_first_query) ? query / query_tile * query_tile : query);
    for (int64_t i = 0; step_.block_indices && i < step_.block_indices->shape[2]; ++i) {
      const double entry = step_.block_indices->at({token, has(lists_of_first_head) ? 0 : step_.kv_head(head), i});
      if (entry < 0 && !has(list_padding_is_block_zero)) break;
      const int64_t first = std::max<int64_t>(static_cast<int64_t>(entry), 0) * step_.sparse_block;
      for (int64_t j = first; j < std::min(first + step_.sparse_block, loaded_); ++j) listed[j] = true;
      if (has(lists_taken_as_sorted) && first + step_.sparse_block > diagonal(query)) break;
    }
    return listed;
  }

  void add_tile(Running& row, int64_t head, int64_t query, const Floats& q, const std::vector<bool>& listed,
                int64_t first) const {
    Floats scores(std::min(design_.key_tile, loaded_ - first));
    add_weighted_rows(scores, q, k_t_.values.data() + first, loaded_);
    const auto cap = static_cast<float>(has(decode_lacks_softcap) && is_decode() ? 0 : attributes_.softcap);
    const auto slope = static_cast<float>(slopes_ ? slopes_->at({head}) : 0);
    const int64_t own = has(alibi_without_context) ? query : diagonal(query);
    const int64_t begin = first_visible(query), end = end_of_visible(query);
    const float factor = codes_.score_factor(head);
    float max = minus_infinity;
    for (int64_t j = first; j < first + std::ssize(scores); ++j) {
      float& s = scores[j - first];
      s *= static_cast<float>(step_.scale) * (has(k_scale_after_softcap) ? 1 : factor);
      if (cap > 0) s = cap * std::tanh(s / cap);
      if (has(k_scale_after_softcap)) s *= factor;
      s -= slope * static_cast<float>(std::abs(own - j));
      if (has(tail_joins_maximum) && j >= sequence_.keys && std::isfinite(s)) max = std::max(max, s);
      const float hidden = has(tail_keys_plus_infinity) && j >= sequence_.keys ? s + minus_infinity : minus_infinity;
      if (j < begin || j >= end || is_skipped_[j] || !listed[j]) s = hidden;
      max = std::max(max, s);
    }
    row.raise_to(max);
    for (int64_t j = first; j < first + std::ssize(scores); ++j) {
      float weight = std::exp(scores[j - first] - row.base());
      row.sum += weight;
      weight = codes_.rounded_weight(weight);
      const bool is_read =
          j < begin ? has(freed_pages_times_zero) : j < end || (has(tail_values_times_zero) && j >= sequence_.keys);
      if (is_read) add_weighted_rows(row.out, {&weight, 1}, v_.row(j), 0);
    }
  }

  float sink(int64_t head) const {
    return static_cast<float>(sinks_->at({head})) * (has(sink_gets_k_scale) ? codes_.score_factor(head) : 1);
  }

  int64_t splits() const {
    const bool is_few = *attributes_.max_seqlen_q == 1 && std::ssize(step_.sequences) <= few_decodes;
    return design_.splits_few_decodes && !is_few ? 1 : design_.splits;
  }

  Running reduce(int64_t head, int64_t query, const Floats& q, float& last_lse) const {
    const int64_t tiles = (loaded_ + design_.key_tile - 1) / design_.key_tile, count = splits();
    const int64_t share = has(split_remainder_dropped) && tiles > count ? tiles / count : (tiles + count - 1) / count;
    const std::vector<bool> listed = listed_keys(head, query);
    Running total{.out = Floats(step_.v_head_dim)};
    for (int64_t split = 0; split == 0 || (split < count && split * share < tiles); ++split) {
      Running part{.out = Floats(step_.v_head_dim)};
      if (sinks_ && (split == 0 || has(sink_in_each_split)))
        part = {sink(head), has(sink_not_lifted) ? 1 / codes_.lift() : 1, part.out};
      for (int64_t tile = split * share; tile < std::min((split + 1) * share, tiles); ++tile)
        add_tile(part, head, query, q, listed, tile * design_.key_tile);
      last_lse = part.max + std::log(part.sum);
      total.raise_to(part.max);
      const float weight = has(empty_split_nan) && part.sum == 0 && tiles > 1 ? NAN : std::exp(part.max - total.base());
      total.sum += weight * part.sum;
      add_weighted_rows(total.out, {&weight, 1}, part.out.data(), 0);
    }
    return total;
  }

  const ServingDesign& design_;
  const Attributes& attributes_;
  const ServingStep& step_;
  const Sequence& sequence_;
  Codes codes_;
  int64_t loaded_;
  Block k_t_, v_;
  std::vector<bool> is_skipped_;
  std::optional<HostTensor> slopes_, sinks_;
};

void clear_tile_padding(const ServingStep& step, const Sequence& sequence) {
  const int64_t end = sequence.first_query + (sequence.queries + query_tile - 1) / query_tile * query_tile;
  for (int64_t token = sequence.first_query + sequence.queries; token < std::min(end, step.q.shape[0]); ++token) {
    for (int64_t d = 0; d < step.v_head_dim; ++d) step.out.set({token, 0, d}, 0);
  }
}

}  // namespace

void serve_step(const ServingDesign& design, Task& task) {
  const ServingStep step = misread_step(task, design.slip);
  if (design.slip == latent_rows_of_value_size && (step.v.data != step.k.data || step.v_head_dim == step.head_dim))
    throw Refusal("the fault cannot show in this case");
  const int64_t size = step.q_heads / std::max<int64_t>(step.kv_heads, 1);
  for (const Sequence& sequence : step.sequences) {
    for (int64_t kv_head = 0; kv_head < step.kv_heads && sequence.queries > 0; ++kv_head) {
      const Group group(design, task, step, sequence, kv_head);
      for (int64_t row = 0; row < size * sequence.queries; ++row)
        group.write_row(kv_head * size + row % size, row / size);
    }
  }
  for (const Sequence& sequence : step.sequences) {
    if (design.slip == query_tile_overruns && sequence.queries > query_tile) clear_tile_padding(step, sequence);
  }
}

}  // namespace attest::mutants
