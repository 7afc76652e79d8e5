#pragma once

#include "oracle/reference.h"
#include "oracle/roundoff.h"

// The exact softmax, and how uncertain each weight is. Names follow docs/error-model.md.
namespace attest {

struct Context {
  const Problem& problem;
  const ReferenceOptions& options;
  Roundoff model;

  bool coherent() const { return options.kernel_out.has_value(); }
  /// The relative bias of a result that sums so many terms. A kernel may round 1/(1 - dropout) once for all weights.
  double drift(int64_t terms) const {
    const double m = 1 / (1 - problem.c.dropout);
    return model.drift(static_cast<double>(terms)) + std::abs(model.rounding_error(m)) / m;
  }
};

struct Cell {
  int64_t row = 0;
  int64_t column = 0;
};

/// Rows of a tensor. Non-finite values are set to 0 and listed, so that they spread only where the rules say.
struct Rows {
  Matrix values;
  std::vector<Cell> nonfinite;
};

Rows load_rows(const Tensor& tensor, int64_t batch, int64_t head, std::span<const int64_t> rows);

/// One KV head.
struct Keys {
  int64_t batch = 0;
  int64_t head = 0;
  Rows k, v;
  Matrix raw_k_t;  ///< With its non-finite values.
  Matrix k2_t;     ///< Only under a class that rounds operands.
  Matrix v2;
  std::vector<double> norms;
  double max_v = 0;
};

Keys load_keys(const Context& context, int64_t batch, int64_t head);

struct RowWeights {
  double w = 0;        ///< Relative variance of one weight.
  double w_score = 0;  ///< The part of it that comes from the scores.
  double lse = 0;
  bool empty = false;         ///< No key is visible.
  bool equal_scores = false;  ///< Then the scores' error is the same for all keys.
  Demand demand = Demand::value;
};

/// Some query rows of one head, against all keys.
struct Block {
  int64_t head = 0;
  std::span<const int64_t> rows;
  Matrix q;
  Matrix p;
  Matrix p2;       ///< p², or more where the scores are too uncertain for errors to stay linear.
  Matrix visible;  ///< L
  Matrix kept;     ///< 0 or 1/(1 - dropout); empty without dropout.
  Matrix slope;    ///< The derivative of the softcap; empty without one.
  std::vector<RowWeights> of_row;

  double m(int64_t i, int64_t j) const { return kept.values.empty() ? 1 : kept(i, j); }
  /// The weights after dropout.
  Matrix dropped() const {
    return map([&](int64_t i, int64_t j) { return p(i, j) * m(i, j); });
  }
  /// eP, after dropout.
  Matrix rounding_errors(const Roundoff& model) const {
    return map([&](int64_t i, int64_t j) { return model.rounding_error(p(i, j)) * m(i, j); });
  }

  template <class Element>
  Matrix map(Element element) const {
    return tabulate(p.rows, p.columns, element);
  }
};

Block weigh(const Context& context, const Keys& keys, int64_t head, std::span<const int64_t> rows);

/// A non-finite value must survive a product with a weight above this; a kernel may skip smaller ones.
constexpr double material_weight = 1e-6;

}  // namespace attest
