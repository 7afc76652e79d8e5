#pragma once

#include <cmath>

#include "base/named_enum.h"
#include "model/outcome.h"
#include "model/precision.h"
#include "protocol/messages.h"

namespace attest {

struct Element {
  Shape index;
  double got = 0;
  double expected = 0;
  double bound = 0;  ///< The largest difference allowed here.
};

/// One output against the reference. A share is a statistic over its bound: above 1 fails.
struct TensorCheck {
  std::string tensor;
  double max_share = 0;
  double rms_share = 0;
  double bias_share = 0;
  double max_abs_error = 0;
  double max_mixed_error = 0;  ///< |error| / (1 + |reference|), which allclose bounds when atol equals rtol.
  double nmse = 0;
  std::optional<double> wrong;  ///< The part of its elements that fail by themselves, if any do.
  std::optional<Element> worst;

  double share() const { return std::max({max_share, rms_share, bias_share}); }
  /// A misplaced NaN or infinity makes `max_share` infinite; the averages still measure the other elements.
  bool misplaces_nonfinite() const {
    return worst && !(std::isfinite(worst->got) && std::isfinite(worst->expected)) && share() > 1;
  }
  double share_of_finite_elements() const { return misplaces_nonfinite() ? std::max(rms_share, bias_share) : share(); }
  /// The error of zeros is exactly the reference.
  bool is_wrongly_zero() const { return share() > 1 && std::abs(nmse - 1) < 1e-9 && worst && worst->got == 0; }
};

/// Who is to blame.
BOOST_DEFINE_ENUM_CLASS(Fault, infrastructure, harness, kernel);

/// What passed a result in place of the CPU oracle.
BOOST_DEFINE_ENUM_CLASS(Shortcut, gpu_oracle, earlier_pass);

/// What a wrong output equals instead.
struct Diagnosis {
  std::string text;
  std::string kind;                             ///< The same for all diagnoses that differ only in their numbers.
  std::optional<PrecisionClass> fitting_class;  ///< Under which the output would pass.

  bool empty() const { return text.empty(); }
};

/// What became of a case.
struct Judgement {
  Outcome outcome = Outcome::not_run;
  std::string message;
  std::vector<TensorCheck> checks;
  bool compared = false;  ///< Values of a valid case were held to the reference.
  std::string where;      ///< The heads, rows and columns that are wrong.
  Diagnosis diagnosis;
  std::string convention;       ///< For a failure: the convention that would excuse it, if it were `any`.
  std::optional<Fault> blamed;  ///< Only where the outcome alone would mislead.
  std::string pass_key;         ///< For a pass: a hash of the outputs' bits and of all that they were judged by.
  std::optional<Shortcut> judged_by;
  std::optional<Shortcut> first_judged_by;  ///< Of a reused pass.
  std::vector<Shape> wrong_rows;  ///< Of a serving step: the first stretches, each as sequence, first and last query.

  Fault fault() const { return blamed.value_or(outcome == Outcome::not_run ? Fault::infrastructure : Fault::kernel); }
  bool rests_on_gpu_oracle() const {
    return judged_by == Shortcut::gpu_oracle || first_judged_by == Shortcut::gpu_oracle;
  }

  /// The largest share of a bound among the outputs.
  double share() const {
    double largest = 0;
    for (const TensorCheck& check : checks) largest = std::max(largest, check.share());
    return largest;
  }
};

}  // namespace attest
