#pragma once

#include "serving.h"

namespace attest::mutants {

/// How one KV head of one sequence reads its codes and rounds its weights. Without scales, it changes no value.
class Codes {
 public:
  Codes(const ServingDesign& design, const ServingStep& step, int64_t sequence, int64_t kv_head);

  float q(double stored, int64_t q_head) const;
  float k(double stored) const { return loaded(stored, k_scale_); }
  float v(double stored) const { return loaded(stored, v_scale_); }
  /// The scales that q(), k() and v() have left to be applied.
  float score_factor(int64_t q_head) const;
  float out_factor() const { return design_.widens_codes ? 1 : v_scale_; }
  /// By which the weights are multiplied before they are rounded; 1 unless that is to 8 bits.
  float lift() const;
  float rounded_weight(float weight) const;

 private:
  bool has(Slip slip) const { return design_.slip == slip; }
  bool has_fp8_weights() const;
  float scale_in(const std::optional<HostTensor>& scales, int64_t sequence, int64_t head) const;
  float scale_of_scores(int64_t q_head) const;
  float loaded(double code, float scale) const;

  const ServingDesign& design_;
  const ServingStep& step_;
  int64_t sequence_;
  const DTypeTraits& type_;
  float k_scale_, v_scale_;
};

}  // namespace attest::mutants
