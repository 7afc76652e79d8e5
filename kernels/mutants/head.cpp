#include "head.h"

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WIDE_VECTORS [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define WIDE_VECTORS
#endif

namespace attest::mutants {
namespace {

using enum Fault;

float as_tf32(float value, const Operands& x, const Design& design) {
  const bool active = x.q.dtype == DType::f32 && (design.tf32 || design.fault == undeclared_tf32);
  return active ? static_cast<float>(round_to_bits(value, 10, -126)) : value;
}

int64_t sequence_keys(const Operands& x, Fault fault, int64_t b) {
  const int64_t count = x.kv_lens ? static_cast<int64_t>(x.kv_lens->at(0, 0, 0, b)) : x.keys;
  return fault == varlen_reads_padding ? std::min((count + 7) / 8 * 8, x.keys) : count;
}

// The pages behind the window may have been given back, and hold anything.
int64_t first_kept_key(const Operands& x, int64_t b, int64_t keys) {
  if (!x.block_table || !x.attributes.window_left || x.attributes.causal == Causal::top_left) return 0;
  const int64_t queries = x.q_lens ? static_cast<int64_t>(x.q_lens->at(0, 0, 0, b)) : x.queries;
  return std::max<int64_t>(keys - queries - *x.attributes.window_left, 0) / x.k.shape[2] * x.k.shape[2];
}

uint64_t scramble(uint64_t x) {
  for (int round = 0; round < 2; ++round) x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
  return x ^ x >> 32;
}

}  // namespace

WIDE_VECTORS void add_weighted_rows(std::span<float> sum, std::span<const float> weights, const float* rows,
                                    int64_t stride, bool truncating) {
  if (!truncating) {
    float* __restrict into = sum.data();
    for (size_t i = 0; i < weights.size(); ++i) {
      const float weight = weights[i], *__restrict row = rows + i * stride;
      for (size_t j = 0; j < sum.size(); ++j) into[j] += weight * row[j];
    }
    return;
  }
  std::vector<double> exact(sum.size());
  for (size_t first = 0; first < weights.size(); first += 16) {
    std::ranges::copy(sum, exact.begin());
    for (size_t i = first; i < std::min(first + 16, weights.size()); ++i) {
      for (size_t j = 0; j < sum.size(); ++j) exact[j] += static_cast<double>(weights[i]) * rows[i * stride + j];
    }
    for (size_t j = 0; j < sum.size(); ++j)
      sum[j] = static_cast<float>(std::bit_cast<double>(std::bit_cast<uint64_t>(exact[j]) >> 29 << 29));
  }
}

WIDE_VECTORS void add_outer_product(float* rows, std::span<const float> weights, std::span<const float> row) {
  for (size_t i = 0; i < weights.size(); ++i) {
    const float weight = weights[i];
    float* __restrict into = rows + i * row.size();
    for (size_t j = 0; j < row.size(); ++j) into[j] += weight * row[j];
  }
}

Keys::Keys(const Operands& x, const Design& design, int64_t b, int64_t kv_head)
    : batch(b),
      head(kv_head),
      count(sequence_keys(x, design.fault, b)),
      k(count, x.k.shape[3]),
      k_t(k.width, count),
      v(count, x.v.shape[3]),
      v_t(x.grad_out ? v.width : 0, count) {
  for (int64_t j = first_kept_key(x, b, count); j < count; ++j) {
    int64_t outer = b, row = j;
    if (x.block_table) {
      const int64_t size = x.k.shape[2], looked_up = (design.fault == pages_assumed_adjacent ? j / 64 * 64 : j) / size;
      outer = (static_cast<int64_t>(x.block_table->at(0, 0, b, looked_up)) + j / size - looked_up) % x.k.shape[0];
      row = j % size;
    }
    for (int64_t d = 0; d < k.width; ++d) k_t.row(d)[j] = k.row(j)[d] = as_tf32(x.k.at(outer, head, row, d), x, design);
    for (int64_t d = 0; d < v.width; ++d) {
      const float value = as_tf32(x.v.at(outer, head, row, d), x, design);
      v.row(j)[d] = design.fault == bf16_through_f16 ? static_cast<float>(round_to(DType::f16, value)) : value;
      if (x.grad_out) v_t.row(d)[j] = v.row(j)[d];
    }
  }
}

float Head::operand(float value) const { return as_tf32(design.rounds_weights ? stored(value) : value, x, design); }

Floats Head::load_row(const View& view, int64_t row) const {
  Floats values(view.shape[3]);
  for (int64_t d = 0; d < view.shape[3]; ++d) values[d] = as_tf32(view.at(keys.batch, index, row, d), x, design);
  return values;
}

int64_t Head::diagonal(int64_t query, bool backward) const {
  const bool top_left = has(always_top_left) || (backward && has(backward_not_causal)) ||
                        (x.attributes.causal == Causal::top_left && !has(always_bottom_right));
  return top_left ? query : query + keys.count - queries;
}

bool Head::hidden(int64_t own, int64_t key) const {
  const Attributes& a = x.attributes;
  if (a.window_left && key < own - *a.window_left - has(window_too_wide)) return true;
  if (a.causal == Causal::none) return a.window_right && key > own + *a.window_right;
  return key > own + has(causal_leak) ||
         (has(causal_hides_diagonal) && key == own && key > 0 && key % design.key_tile == 0);
}

int64_t Head::key_end(int64_t query, bool backward) const {
  const int64_t tile = design.key_tile;
  int64_t end = has(long_keys_capped) ? std::min<int64_t>(keys.count, 4096) : keys.count;
  if (has(key_tail_dropped) && end > tile) end = end / tile * tile;
  if (x.attributes.causal == Causal::none) return end;
  if (has(diagonal_tile_skipped)) query = query / design.query_tile * design.query_tile;
  return std::clamp<int64_t>((diagonal(query, backward) + has(causal_leak) + tile) / tile * tile, 0, end);
}

void Head::score(int64_t query, const Floats& q, int64_t first, std::span<float> scores, bool backward,
                 float* slopes) const {
  const size_t size = has(head_tail_dropped)  ? q.size() / 8 * 8
                      : has(head_size_capped) ? std::min<size_t>(q.size(), 256)
                                              : q.size();
  Floats prescaled(design.prescales_q ? size : 0);
  for (size_t d = 0; d < prescaled.size(); ++d) prescaled[d] = stored(q[d] * x.scale);
  std::ranges::fill(scores, 0);
  add_weighted_rows(scores, design.prescales_q ? prescaled : std::span(q).first(size), keys.k_t.values.data() + first,
                    keys.count, design.truncates_sums);

  const auto cap = static_cast<float>(x.attributes.softcap);
  const float slope = x.slopes ? x.slopes->at(0, 0, 0, has(alibi_by_kv_head) ? keys.head : index) : 0;
  const float lowest = has(finite_minus_infinity) ? -5e4f
                       : has(masked_before_scale) ? minus_infinity * x.scale
                                                  : minus_infinity;
  const bool narrow = design.stores_scores || has(scores_in_16_bits);
  const int64_t own = diagonal(query, backward);
  const int64_t mask_head = has(decode_mask_by_group) ? keys.head * (x.heads / x.kv_heads) : index;
  for (int64_t j = 0; j < std::ssize(scores); ++j) {
    float s = design.prescales_q ? scores[j] : scores[j] * x.scale;
    if (narrow) s = stored(s);
    float bias = x.mask ? x.mask->at(keys.batch, mask_head, query, first + j) : 0;
    if (x.mask && x.mask->dtype == DType::boolean) bias = bias != 0 ? 0 : lowest;
    if (has(mask_scaled)) bias *= x.scale;
    if (has(mask_in_query_type)) bias = stored(bias);
    if (cap > 0) {
      if (has(softcap_after_mask)) s += std::exchange(bias, 0);
      s = cap * std::tanh(s / cap);
      if (slopes != nullptr) slopes[j] = 1 - (s / cap) * (s / cap);
    }
    scores[j] = hidden(own, first + j) ? lowest : s + (bias - slope * static_cast<float>(std::abs(own - first - j)));
  }
}

float Head::kept(int64_t query, int64_t key, bool backward) const {
  const double rate = x.attributes.dropout;
  if (rate == 0) return 1;
  uint64_t bits = (has(dropout_ignores_seed) ? 0 : x.attributes.seed) + (backward && has(backward_redraws_dropout));
  for (const int64_t part : {keys.batch, has(dropout_shared_by_heads) ? 0 : index, query, key})
    bits = scramble(bits + 0x632be59bd9b4e019 + part);
  if (static_cast<double>(bits >> 11) * 0x1p-53 < (has(dropout_rate_low) ? 0.9 * rate : rate)) return 0;
  return has(dropout_unscaled) ? 1 : static_cast<float>(1 / (1 - rate));
}

}  // namespace attest::mutants
