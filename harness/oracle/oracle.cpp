#include "oracle/oracle.h"

#include <deque>

#include "base/format.h"
#include "model/parameter.h"
#include "oracle/edges.h"
#include "oracle/locate.h"
#include "oracle/roundoff.h"

namespace attest {
namespace {

bool zeros_would_pass(const Expected& expected) {
  bool nonzero = false;
  for (size_t i = 0; i < expected.value.size(); ++i) {
    if (expected.demand[i] == Demand::anything || expected.demand[i] == Demand::not_nan) continue;
    if (expected.demand[i] == Demand::nonfinite || square(expected.value[i]) > square(max_z) * expected.variance[i])
      return false;
    // What rounds to zero in the output's type is zero.
    nonzero |= round_to(expected.dtype, expected.value[i]) != 0;
  }
  return nonzero && compare(expected, std::vector<double>(expected.value.size())).passes();
}

std::string describe_failure(const Comparison& comparison) {
  const TensorCheck& check = comparison.check;
  const auto count = [&](size_t wrong, const char* how) {
    return formatted("{}: {} of {} elements are {}", check.tensor, wrong, comparison.judged, how);
  };
  if (comparison.stray_nonfinite == 0 && check.is_wrongly_zero()) return check.tensor + ": all elements are zero";
  if (comparison.stray_nonfinite > 0) return count(comparison.stray_nonfinite, "NaN or infinite");
  if (comparison.lost_nonfinite > 0)
    return count(comparison.lost_nonfinite, "finite although a non-finite input reaches them");
  if (!comparison.wrong.empty()) return count(comparison.wrong.size(), "beyond the bound");
  return check.tensor + (check.rms_share > 1 ? ": the error is too large on average" : ": the error leans to one side");
}

}  // namespace

std::string unmodelled_part(const Case& c) {
  static const Strings modelled = {"op",        "causal",  "mask",  "dropout", "window_left",  "window_right",
                                   "softcap",   "alibi",   "sinks", "varlen",  "lse",          "backward",
                                   "mask_grad", "special", "rank",  "invalid", "sparse_block", "out_quant"};
  return first_unhandled(c, modelled);
}

const Reference& Oracle::plain(const Precision& precision) {
  const Precision classes = effective_classes(problem_.c, precision);
  std::shared_ptr<const Reference>& known = plain_[classes];
  if (!known && cache_ != nullptr) known = cache_->find(problem_.c, classes);
  if (known) return *known;
  known = std::make_shared<Reference>(compute_reference(problem_, {classes}));
  if (cache_ != nullptr) cache_->offer(problem_.c, classes, known);
  return *known;
}

const Reference& Oracle::refined(const Precision& precision, const Tensor& out) {
  if (refined_.empty() || refined_for_ != precision) refined_ = compute_reference(problem_, {precision, out});
  refined_for_ = precision;
  return refined_;
}

bool Oracle::accepts(const std::string& name, const Tensor& values, const Precision& precision) {
  const Expected& expected = *std::ranges::find(plain(precision), name, &Expected::name);
  const Comparison comparison = compare(expected, expected.gather(values), true);
  return comparison.passes() && comparison.judged > 0;
}

Judgement Oracle::judge(const Outputs& outputs, const Precision& precision, const Conventions& conventions) {
  if (problem_.c.backward) refined_.clear();  // Its errors follow from one kernel's output.
  const Reference& reference = plain(precision);
  Judgement judgement{Outcome::pass};
  std::string vague;
  const bool is_relaxed = changes_demands(problem_, conventions);
  std::deque<Expected> relaxed;
  const auto demanded = [&](const Expected& strict) -> const Expected& {
    return is_relaxed ? relaxed.emplace_back(under_conventions(strict, problem_, conventions)) : strict;
  };
  for (size_t i = 0; i < reference.size(); ++i) {
    const Expected& expected = demanded(reference[i]);
    const Buffer<double> got = expected.gather(outputs.at(expected.name));
    Comparison comparison = compare(expected, got);
    if (comparison.check.share() > refining_share && !comparison.misplaces_nonfinite())
      comparison = compare(demanded(refined(precision, outputs.at("out"))[i]), got, true);
    judgement.checks.push_back(comparison.check);
    judgement.compared |= comparison.judged > 0;
    const Outcome failure = comparison.misplaces_nonfinite() ? Outcome::nonfinite : Outcome::mismatch;
    if (comparison.passes()) {
      if (zeros_would_pass(expected)) vague = expected.name + ": the bound is so wide that zeros would pass";
    } else if (judgement.outcome == Outcome::pass || (failure == Outcome::nonfinite && judgement.outcome != failure)) {
      judgement.outcome = failure;
      judgement.message = describe_failure(comparison);
      judgement.where = locate(expected, got, comparison.wrong);
      if (problem_.c.is_serving_step() && expected.name != "dk" && expected.name != "dv")
        judgement.wrong_rows = wrong_rows_of(expected, comparison.wrong);
    }
  }
  if (!judgement.compared && is_relaxed) return {Outcome::unsupported, "the lane's conventions leave nothing to check"};
  if (!judgement.compared && !reference.front().value.empty())
    vague = "the inputs are outside the type's range, so any result would pass";
  if (judgement.outcome == Outcome::pass && !vague.empty()) return {Outcome::inconclusive, vague, judgement.checks};
  return judgement;
}

}  // namespace attest
