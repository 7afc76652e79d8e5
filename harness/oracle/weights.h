#pragma once

#include "oracle/operands.h"

// The exact softmax, and how uncertain each weight is. Names follow docs/error-model.md.
namespace attest {

struct RowWeights {
  double w = 0;        ///< Relative variance of one weight.
  double w_score = 0;  ///< The part of it that comes from the scores.
  double step = 0;     ///< Between the smallest weights, if they are rounded to 8 bits.
  double top = 0;      ///< The largest weight, a sink's too.
  double lse = 0;
  double lse_stretch = 0;  ///< The error of `lse` that goes with Block::stretch.
  double sum_p2 = 0;
  bool empty = false;         ///< No key is visible.
  bool equal_scores = false;  ///< Then the scores' error is the same for all keys.
  Demand demand = Demand::value;
};

/// The distance between two codes, where the kernel itself quantises q or k; else 0.
struct CodeSteps {
  double q = 0;
  double k = 0;
};

/// One row of a Block, for a loop over its columns.
struct BlockRow {
  const double *p, *p2, *visible, *m;
  double w;
};

/// Some query rows of one head, against the keys that matter to any of them.
struct Block {
  int64_t head = 0;
  CodeSteps head_steps;
  std::span<const int64_t> rows;
  KeyRange keys;  ///< Those of the columns below.
  Matrix q;
  Matrix p;
  Matrix p2;       ///< p², or more where the scores are too uncertain for errors to stay linear.
  Matrix visible;  ///< L
  Matrix kept;     ///< 0 or 1/(1 - dropout); without dropout, one row of ones.
  Matrix slope;    ///< The derivative of the softcap; empty without one.
  Matrix stretch;  ///< eQ: the weights' error if a row of q rounds alike. Empty unless Context::coherent_q().
  std::vector<RowWeights> of_row;

  BlockRow row(int64_t i) const { return {p[i], p2[i], visible[i], kept[i % kept.rows], of_row[i].w}; }
  /// After dropout, of any of the head's keys.
  double weight(int64_t i, int64_t key) const {
    return keys.contains(key) ? row(i).p[key - keys.begin] * row(i).m[key - keys.begin] : 0;
  }

  /// The matrix whose row i is made by `row_maker(i, row(i))`, a function of the column.
  template <class RowMaker>
  Matrix map(RowMaker row_maker) const {
    return tabulate(p.rows, p.columns, [&](int64_t i) { return row_maker(i, row(i)); });
  }
  /// The weights after dropout.
  Matrix dropped() const;
  /// Their squares.
  Magnitudes squares() const;
  /// eP, after dropout.
  Matrix rounding_errors(const Roundoff& model) const;
  /// eQ, after dropout.
  Matrix stretch_errors() const;
  /// The variances of the weights after dropout, in a sum that adds the relative variance `sums`.
  Magnitudes variances(const Roundoff& model, double sums) const;
};

Block weigh(const Context& context, const Keys& keys, int64_t head, CodeSteps head_steps,
            std::span<const int64_t> rows);

/// A non-finite value must survive a product with a weight above this; a kernel may skip smaller ones.
constexpr double material_weight = 1e-6;

}  // namespace attest
