#include "inputs/geometry.h"

#include "inputs/random.h"

namespace attest {

Index mask_shape(const Case& c) {
  const std::string_view letters = enum_names(c.mask_shape)[static_cast<size_t>(c.mask_shape)];
  Index shape = score_shape(c);
  for (size_t i = 0; i < 4; ++i) {
    if (letters.find("bhqk"[i]) == std::string_view::npos) shape[i] = 1;
  }
  return shape;
}

Lengths sequence_lengths(const Case& c, int64_t batch) {
  if (!c.varlen) return {c.q_len, c.kv_len};
  if (c.is_serving_step()) return c.seqs[batch];
  const RandomRow random(c.seed, Stream::lengths, batch, 0, 0);
  const auto up_to = [&](int64_t most, int64_t i) { return most == 0 ? 0 : 1 + random.below(most, i); };
  switch (batch % 5) {
    case 1:
      return {c.q_len, c.kv_len};
    case 3:
      return {0, up_to(c.kv_len, 1)};
    case 4:
      return {std::min<int64_t>(c.q_len, 1), std::min<int64_t>(c.kv_len, 1)};
    default:
      return {up_to(c.q_len, 0), up_to(c.kv_len, 1)};
  }
}

std::vector<Lengths> all_lengths(const Case& c) {
  std::vector<Lengths> all(c.batch);
  for (int64_t b = 0; b < c.batch; ++b) all[b] = sequence_lengths(c, b);
  return all;
}

int64_t diagonal(const Case& c, int64_t batch, int64_t query) {
  const Lengths lengths = sequence_lengths(c, batch);
  return c.causal == Causal::top_left ? query : query + lengths.keys - lengths.queries;
}

KeyRange visible_keys(const Case& c, int64_t batch, int64_t query, int64_t shift) {
  const Lengths lengths = sequence_lengths(c, batch);
  if (query >= lengths.queries) return {};
  const int64_t own = diagonal(c, batch, query) + shift;
  const int64_t ahead = c.causal != Causal::none ? 0 : c.window_right;
  const int64_t end = ahead < 0 ? lengths.keys : std::clamp<int64_t>(own + ahead + 1, 0, lengths.keys);
  return {c.window_left < 0 ? 0 : std::clamp<int64_t>(own - c.window_left, 0, end), end};
}

}  // namespace attest
