#include "head.h"

namespace attest::mutants {
namespace {

using enum Fault;

/// A softmax in progress: the result is `out / sum`, with both relative to exp(max).
struct Partial {
  float max = minus_infinity;
  float sum = 0;
  Floats out;
};

class Row {
 public:
  Row(const Head& head, int64_t query, bool racing)
      : head_(head), design_(head.design), query_(query), q_(head.load_row(head.x.q, query)), racing_(racing) {}

  Partial reduce() const {
    const int64_t end = head_.key_end(query_, false);
    if (design_.two_pass) return two_passes(end);
    const int64_t tiles = (end + design_.key_tile - 1) / design_.key_tile,
                  per_split = (tiles + design_.splits - 1) / design_.splits;
    Partial total = online(0, std::min(per_split, tiles), end);
    for (int64_t first = per_split; first < tiles; first += per_split)
      merge(total, online(first, std::min(first + per_split, tiles), end));
    return total;
  }

 private:
  bool has(Fault fault) const { return head_.has(fault); }
  // The maximum of no key is -inf, which cannot be taken off.
  float usable(float max) const { return max == minus_infinity && !has(masked_first_tile_nan) ? 0 : max; }

  Partial start(bool first_split) const {
    Partial partial{.out = Floats(head_.keys.v.width)};
    if (has(maximum_starts_at_zero) || has(no_maximum)) partial.max = 0;
    if (head_.x.sinks && (first_split || has(sinks_per_split)))
      partial.max = head_.x.sinks->at(0, 0, 0, head_.index), partial.sum = 1;
    return partial;
  }

  void add_values(Partial& partial, Floats& weights, int64_t first) const {
    for (int64_t j = 0; j < std::ssize(weights); ++j)
      weights[j] = head_.operand(weights[j]) * head_.kept(query_, first + j, false);
    if (racing_ && first == 2 * design_.key_tile) first -= design_.key_tile;
    add_weighted_rows(partial.out, weights, head_.keys.v.row(first), head_.keys.v.width, design_.truncates_sums);
  }

  Partial two_passes(int64_t end) const {
    Partial partial = start(true);
    Floats p(end);
    head_.score(query_, q_, 0, p, false);
    const float sink = partial.max;
    for (const float s : p) partial.max = std::max(partial.max, s);
    const float max = usable(partial.max);
    float sum = partial.sum * head_.exp(sink - max);
    for (float& s : p) sum += s = head_.exp(s - max);
    for (float& s : p) s = sum == 0 ? 0 : s / sum;
    add_values(partial, p, 0);
    return {max + std::log(sum), sum == 0 ? 0.0f : 1.0f, std::move(partial.out)};
  }

  void add_tile(Partial& partial, Floats& p, int64_t first, int64_t padding) const {
    float max = padding > 0 ? std::max(partial.max, 0.0f) : partial.max;
    for (const float s : p) max = std::max(max, s);
    if (has(no_maximum) || (design_.lazy_rescale && max < partial.max + 5.5f)) max = partial.max;
    const float rescale = head_.exp(partial.max - usable(max)), old_sum = partial.sum;
    float sum = padding > 0 ? static_cast<float>(padding) * head_.exp(-max) : 0;
    for (float& s : p) {
      s = head_.exp(s - usable(max));
      sum += design_.sums_rounded ? head_.stored(s) : s;
    }
    partial.max = max;
    partial.sum = old_sum * (has(sum_not_rescaled) ? 1 : rescale) + sum;
    if (has(sum_in_16_bits)) partial.sum = head_.stored(partial.sum);
    for (float& o : partial.out)
      o *= has(output_not_rescaled) ? 1 : design_.normalises_tiles ? rescale * old_sum : rescale;
    add_values(partial, p, first);
    for (float& o : partial.out) {
      if (design_.normalises_tiles && partial.sum != 0) o /= partial.sum;
      if (has(output_in_16_bits)) o = head_.stored(o);
    }
  }

  Partial online(int64_t first_tile, int64_t end_tile, int64_t end) const {
    Partial partial = start(first_tile == 0);
    Floats p;
    for (int64_t step = first_tile; step < end_tile; ++step) {
      const int64_t first = (design_.reverse ? end_tile - 1 - step + first_tile : step) * design_.key_tile;
      p.resize(std::min(design_.key_tile, end - first));
      head_.score(query_, q_, first, p, false);
      if (has(stops_at_masked_tile) && partial.sum > 0 && std::ranges::max(p) == minus_infinity) break;
      const bool padded = has(padded_keys_counted) && head_.x.attributes.causal == Causal::none;
      add_tile(partial, p, first, padded ? design_.key_tile - std::ssize(p) : 0);
    }
    for (float& o : partial.out) o *= design_.normalises_tiles ? partial.sum : 1;
    return partial;
  }

  void merge(Partial& total, const Partial& part) const {
    const float max = std::max(total.max, part.max);
    const auto weight = [&](const Partial& side) {
      return has(splits_averaged) ? 1 : head_.exp(side.max - usable(max));
    };
    const float left = weight(total), right = weight(part);
    for (size_t d = 0; d < total.out.size(); ++d) total.out[d] = left * total.out[d] + right * part.out[d];
    total.sum = left * total.sum + right * part.sum;
    total.max = max;
  }

  const Head& head_;
  const Design& design_;
  int64_t query_;
  Floats q_;
  bool racing_;
};

float toward_zero(const Head& head, float value) {
  const int dropped_bits = head.x.q.dtype == DType::f16 ? 13 : 16;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(value) >> dropped_bits << dropped_bits);
}

}  // namespace

Floats forward(const Head& head) {
  const Operands& x = head.x;
  const int64_t b = head.keys.batch, h = head.index, tile = head.design.query_tile;
  static int64_t calls = 0;  // Stands in for timing.
  const bool racing = head.has(stale_tile_race) && b == 0 && h == 0 && ++calls % 8 == 0;
  Floats lse(head.queries);
  for (int64_t i = 0; i < (head.has(query_tail_unwritten) ? head.queries / tile * tile : head.queries); ++i) {
    const Partial row = Row(head, i, racing && i == head.queries - 1).reduce();
    const bool empty = head.has(nan_swallowed) ? !(row.sum > 0) : row.sum == 0 && !head.has(empty_row_nan);
    const int64_t width = std::ssize(row.out);
    for (int64_t d = 0; d < (head.has(writes_past_end) ? (width + 7) / 8 * 8 : width); ++d) {
      const float value = empty || d >= width ? 0 : row.out[d] / row.sum;
      x.out.set(b, h, i, d, head.has(output_truncated) ? toward_zero(head, value) : value);
    }
    lse[i] = row.max + std::log(row.sum);
    if (x.lse) x.lse->set(b, h, i, 0, head.has(lse_in_base_2) ? lse[i] * log2_e : lse[i]);
    for (int64_t d = 0; d < x.q.shape[3] && head.has(q_scaled_in_place); ++d)
      x.q.set(b, h, i, d, x.q.at(b, h, i, d) * x.scale);
  }
  return lse;
}

}  // namespace attest::mutants
