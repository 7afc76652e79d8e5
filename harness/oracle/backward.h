#pragma once

#include "oracle/score_gradient.h"

namespace attest {

/// Collects dq, dk, dv and dmask. For each KV head: begin, then add and end_query_head for its group, then end.
class Backward {
 public:
  /// Makes room for so many query rows and KV heads.
  Backward(const Context& context, size_t rows, size_t heads);

  void begin(const Keys& keys);
  void add(const Keys& keys, const Block& block, const BlockOutput& output);
  void end_query_head();
  void end(const Keys& keys);
  /// Only the gradients that the case asks for.
  Reference take();

 private:
  /// dk or dv of one KV head, while it is summed over queries and the group.
  struct KeyGradient {
    Matrix total, variance;
    Matrix of_head;                ///< Only under GQA.
    std::vector<Matrix> coherent;  ///< The last is the rounding of each query head's part.
    std::vector<Cell> nonfinite;
    Demand demand = Demand::value;

    Matrix& running() { return of_head.empty() ? total : of_head; }
  };

  void add_dq(const Keys& keys, const Block& block, const ScoreGradient& gradient);
  void add_dk(const Block& block, const ScoreGradient& gradient);
  void add_dv(const Block& block, const ScoreGradient& gradient);
  void add_dmask(const Keys& keys, const Block& block, const ScoreGradient& gradient);
  void finish(const Keys& keys, const KeyGradient& sum, Expected& expected) const;

  const Context& context_;
  const Case& c_;
  const Roundoff& model_;
  double stored_kv_;  ///< Roundings of dk and dv under `stored_accumulators`.
  Expected dq_, dk_, dv_, dmask_;
  Matrix v_t_;
  Magnitudes v2_t_, k2_;
  KeyGradient k_sum_, v_sum_;
};

}  // namespace attest
