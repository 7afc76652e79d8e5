#include "inputs/pattern.h"

#include "inputs/mask.h"
#include "inputs/random.h"

namespace attest {
namespace {

using Row = std::span<double>;

// The sequence whose values a key has.
int64_t owner_of(const Case& c, int64_t b, int64_t key) { return key < c.shared_prefix ? 0 : b; }

void draw(const Case& c, Stream stream, int64_t b, int64_t h, int64_t s, Row row) {
  const RandomRow random(c.seed, stream, stream == Stream::q ? b : owner_of(c, b, s), h, s);
  c.inputs == Pattern::uniform ? random.fill_uniform(row) : random.fill_normal(row);
  if (c.inputs == Pattern::sharp && stream != Stream::v) {
    for (double& x : row) x *= 3;
  } else if (c.inputs == Pattern::outliers) {
    for (size_t i = 0; i < row.size(); ++i) row[i] *= random.below(1000, -1 - i) == 0 ? 10 : 1;
  } else if ((c.inputs == Pattern::offset_k && stream == Stream::k) ||
             (c.inputs == Pattern::offset_v && stream == Stream::v)) {
    for (double& x : row) x += 8;
  } else if (c.inputs == Pattern::leading_key && stream == Stream::v) {
    for (double& x : row) x = (x + 2) * (s == 0 ? 0.05 : 1);
  }
}

// The score that the first column adds; for `rising` and `falling`, at the last key.
double score_offset(Pattern pattern) {
  switch (pattern) {
    case Pattern::high_scores:
      return 177;  // exp() overflows in float32 unless the maximum is taken off.
    case Pattern::low_scores:
      return -177;  // And underflows, if the maximum starts at 0.
    case Pattern::very_low_scores:
      return -60e3;  // Below the finite stand-ins for -inf that 16-bit kernels use.
    case Pattern::rising:
      return 30;  // Each tile has a new maximum.
    case Pattern::falling:
      return -30;
    case Pattern::leading_key:
      return 9;  // Of the first key alone. Each other weight is tiny, but together they count.
    default:
      return 0;
  }
}

double first_column(const Case& c) { return c.scale == 0 ? 1 : std::sqrt(std::abs(score_offset(c.inputs) / c.scale)); }

// The last or first visible key, one on either side of a tile edge, or any.
int64_t needle_key(const Case& c, int64_t b, int64_t h, int64_t s) {
  const KeyRange range = visible_keys(c, b, s);
  if (range.begin == range.end) return 0;
  const RandomRow random(c.seed, Stream::targets, b, h, s);
  const int64_t any = range.begin + random.below(range.end - range.begin, 0), tile = 16 << random.below(6, 1);
  const int64_t edge = (range.end - 1) / tile * tile;
  return std::max(range.begin, std::array{range.end - 1, edge, range.begin, edge - 1, any}[(s + h) % 5]);
}

// A key that the query must not see: just outside its range, or masked.
int64_t bait_key(const Problem& problem, int64_t b, int64_t h, int64_t s) {
  const Case& c = problem.c;
  const KeyRange range = visible_keys(c, b, s);
  std::vector<int64_t> hidden;
  if (range.end < c.kv_len) hidden.push_back(range.end);
  if (range.begin > 0) hidden.push_back(range.begin - 1);
  if (problem.mask && c.kv_len > 0) {
    const Tensor mask = problem.mask->expanded(score_shape(c));
    const int64_t start = RandomRow(c.seed, Stream::targets, b, h, s).below(c.kv_len, 0);
    for (int64_t step = 0; step < c.kv_len; ++step) {
      if (!is_masked(mask.dtype, mask.at({b, h, s, (start + step) % c.kv_len}))) continue;
      hidden.push_back((start + step) % c.kv_len);
      break;
    }
  }
  return hidden.empty() ? needle_key(c, b, h, s) : hidden[(s + h) % hidden.size()];
}

void make_q(const Problem& problem, int64_t b, int64_t h, int64_t s, Row row) {
  const Case& c = problem.c;
  const bool is_padding = c.is_serving_step() && s >= c.seqs[b].queries;
  if (c.inputs == Pattern::census || c.inputs == Pattern::flat || is_padding) {
    std::ranges::fill(row, 0);
    return;
  }
  if (c.inputs == Pattern::needle || c.inputs == Pattern::bait) {
    // With the signs of the chosen key, q scores about 11 on it (18 for bait), and far less on the others.
    draw(c, Stream::k, b, h / c.group(),
         c.inputs == Pattern::needle ? needle_key(c, b, h, s) : bait_key(problem, b, h, s), row);
    const double size =
        (c.inputs == Pattern::needle ? 14 : 22) / ((c.scale == 0 ? 1 : c.scale) * static_cast<double>(c.head_dim));
    for (double& x : row) x = x < 0 ? -size : size;
    return;
  }
  draw(c, Stream::q, b, h, s, row);
  if (score_offset(c.inputs) != 0 && !row.empty())
    row[0] = std::copysign(first_column(c), c.scale * score_offset(c.inputs));
}

void make_k(const Case& c, int64_t b, int64_t h, int64_t s, Row row) {
  if (c.is_serving_step() && s >= c.seqs[b].keys) {
    std::ranges::fill(row, bait_value);
    return;
  }
  draw(c, Stream::k, b, h, s, row);
  if (score_offset(c.inputs) == 0 || row.empty()) return;
  const bool sloped = c.inputs == Pattern::rising || c.inputs == Pattern::falling;
  row[0] = first_column(c) * (sloped ? static_cast<double>(s) / static_cast<double>(c.kv_len) : 1);
  if (c.inputs == Pattern::leading_key && s > 0) row[0] = 0;
}

void make_v(const Case& c, int64_t b, int64_t h, int64_t s, Row row) {
  if (s >= sequence_lengths(c, b).keys && c.v_alias == Alias::none) {
    std::ranges::fill(row, bait_value);
  } else if (c.inputs == Pattern::flat) {
    std::ranges::fill(row, 1);
  } else if (c.inputs == Pattern::census) {
    std::ranges::fill(row, 0);
    if (!row.empty()) row[(s + h + owner_of(c, b, s)) % c.v_head_dim] = s / c.v_head_dim % 2 == 0 ? 1 : -1;
  } else {
    draw(c, Stream::v, b, h, s, row);
  }
}

void make_grad_out(const Case& c, int64_t b, int64_t h, int64_t s, Row row) {
  const RandomRow random(c.seed, Stream::grad_out, b, h, s);
  if (c.grad_out == GradOut::ones)
    std::ranges::fill(row, 1);
  else
    c.grad_out == GradOut::uniform ? random.fill_uniform(row) : random.fill_normal(row);
}

// Values stay finite, and also normal where sound hardware may flush subnormals.
// A serving step has `real_rows` for each sequence. Its other rows are all alike, and often the greater part.
template <class Make>
void fill_scaled(const Tensor& tensor, Alias alias, int64_t exponent, const std::vector<int64_t>& real_rows,
                 Make make) {
  const double factor = std::ldexp(1.0, static_cast<int>(exponent)), largest = largest_finite(tensor.dtype);
  const DTypeTraits& type = traits_of(tensor.dtype);
  const double smallest = type.may_flush_subnormals ? std::ldexp(1.0, type.min_exponent) : 0;
  const auto scaled = [&](int64_t b, int64_t h, int64_t s, Row row) {
    make(b, h, s, row);
    for_each_index(std::ssize(row), [=](int64_t i) {
      const double x = row[i] * factor;
      row[i] = std::abs(x) < smallest ? 0 : std::abs(x) > largest ? std::copysign(largest, x) : x;
    });
  };
  // Where elements share memory, the last row written wins.
  if (alias != Alias::none) return fill_rows(tensor, scaled);
  if (real_rows.empty()) return fill_distinct_rows(tensor, scaled);
  const Tensor padding = Tensor::contiguous(tensor.dtype, {1, 1, 1, tensor.shape[3]});
  fill_rows(padding, [&](int64_t, int64_t, int64_t, Row row) { scaled(0, 0, tensor.shape[2], row); });
  visit_rows_at_once(tensor.shape, [&](int64_t b, int64_t h, int64_t s, Row row) {
    if (s >= real_rows[b]) return tensor.copy_row({b, h, s}, padding, {});
    scaled(b, h, s, row);
    tensor.write_row(b, h, s, row);
  });
}

}  // namespace

void fill_inputs(const Problem& problem) {
  const Case& c = problem.c;
  std::vector<int64_t> queries, keys;
  for (const Lengths& lengths : c.seqs.all()) {
    queries.push_back(lengths.queries);
    keys.push_back(lengths.keys);
  }
  fill_scaled(problem.q, c.q_alias, c.q_exp, queries, [&](auto... at) { make_q(problem, at...); });
  fill_scaled(problem.k, c.k_alias, c.k_exp, keys, [&](auto... at) { make_k(c, at...); });
  if (c.pool == Pool::latent)
    fill_rows(problem.v, [&](auto... at) { problem.k.read_row(at...); });
  else
    fill_scaled(problem.v, c.v_alias, c.v_exp, keys, [&](auto... at) { make_v(c, at...); });
  if (problem.grad_out)
    fill_scaled(*problem.grad_out, c.grad_alias, c.grad_exp, {}, [&](auto... at) { make_grad_out(c, at...); });
}

}  // namespace attest
