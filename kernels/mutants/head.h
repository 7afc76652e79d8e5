#pragma once

#include <numbers>
#include <span>
#include <utility>

#include "operands.h"

namespace attest::mutants {

using Floats = std::vector<float>;

constexpr float minus_infinity = -std::numeric_limits<float>::infinity();
constexpr float log2_e = std::numbers::log2e_v<float>;

/// Rows of floats.
struct Block {
  int64_t width = 0;
  Floats values;

  Block(int64_t rows, int64_t columns) : width(columns), values(rows * columns) {}
  float* row(int64_t i) { return values.data() + i * width; }
  const float* row(int64_t i) const { return values.data() + i * width; }
};

/// sum[j] += Σ weights[i]·rows[i·stride + j]
void add_weighted_rows(std::span<float> sum, std::span<const float> weights, const float* rows, int64_t stride,
                       bool truncating = false);
/// rows[i] += weights[i]·row
void add_outer_product(float* rows, std::span<const float> weights, std::span<const float> row);

/// One KV head of one sequence, in float32.
struct Keys {
  int64_t batch, head, count;
  Block k, k_t, v, v_t;

  Keys(const Operands& x, const Design& design, int64_t b, int64_t kv_head);
};

/// One query head against its keys: what forward and backward share.
struct Head {
  const Operands& x;
  const Design& design;
  const Keys& keys;
  int64_t index;
  int64_t queries;

  bool has(Fault fault) const { return design.fault == fault; }
  float stored(float value) const { return static_cast<float>(round_to(x.q.dtype, value)); }
  /// A weight as it enters a product.
  float operand(float value) const;
  float exp(float value) const { return design.base_2 ? std::exp2(value * log2_e) : std::exp(value); }
  Floats load_row(const View& view, int64_t row) const;

  /// The end of the keys worth visiting for a query.
  int64_t key_end(int64_t query, bool backward) const;
  /// The final scores of keys from `first`. `slopes`, if not null, gets the softcap's derivative.
  void score(int64_t query, const Floats& q, int64_t first, std::span<float> scores, bool backward,
             float* slopes = nullptr) const;
  /// 0 or 1/(1 − dropout).
  float kept(int64_t query, int64_t key, bool backward) const;

 private:
  int64_t diagonal(int64_t query, bool backward) const;
  bool hidden(int64_t own, int64_t key) const;
};

/// Writes the head's `out`, and returns each row's log-sum-exp.
Floats forward(const Head& head);

struct KeyGradients {
  Block dk, dv;
};

/// Writes the head's dq, and adds to the others. `dmask` is dense.
void backward(const Head& head, const Floats& lse, KeyGradients& sums, Floats& dmask);

}  // namespace attest::mutants
