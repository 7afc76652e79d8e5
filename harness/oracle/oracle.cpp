#include "oracle/oracle.h"

#include "text/format.h"

namespace attest {
namespace {

std::vector<double> values_of(const Tensor& tensor) {
  std::vector<double> values(element_count(tensor.shape));
  size_t at = 0;
  for_each_row(tensor.shape, [&](int64_t b, int64_t h, int64_t s) {
    tensor.read_row(b, h, s, std::span(values).subspan(at, tensor.shape[3]));
    at += tensor.shape[3];
  });
  return values;
}

bool zeros_would_pass(const Expected& expected) {
  return std::ranges::any_of(expected.value, [](double x) { return x != 0; }) &&
         compare(expected, std::vector<double>(expected.value.size())).passes();
}

std::string describe_failure(const Comparison& comparison) {
  const TensorCheck& check = comparison.check;
  if (comparison.wrongly_finite_or_not > 0) {
    return formatted("{}: {} of {} elements are NaN or infinite", check.tensor, comparison.wrongly_finite_or_not,
                     comparison.judged);
  }
  if (check.max_share > 1) {
    return formatted("{}: {} of {} elements are beyond the bound", check.tensor, comparison.beyond_bound,
                     comparison.judged);
  }
  return check.tensor + (check.rms_share > 1 ? ": the error is too large on average" : ": the error leans to one side");
}

}  // namespace

const Reference& Oracle::reference(bool with_coherent) {
  auto& cached = references_[with_coherent];
  if (!cached) cached = compute_reference(problem_, with_coherent);
  return *cached;
}

Judgement Oracle::judge(const Outputs& outputs) {
  Judgement judgement;
  for (size_t i = 0; i < reference(false).size(); ++i) {
    const Expected& expected = reference(false)[i];
    const std::vector<double> got = values_of(outputs.at(expected.name));
    Comparison comparison = compare(expected, got);
    if (!comparison.passes() && comparison.wrongly_finite_or_not == 0) comparison = compare(reference(true)[i], got);
    judgement.checks.push_back(comparison.check);
    judgement.compared |= comparison.judged > 0;
    if (!comparison.passes()) {
      judgement.outcome = comparison.wrongly_finite_or_not > 0 ? Outcome::nonfinite : Outcome::mismatch;
      judgement.message = describe_failure(comparison);
    } else if (zeros_would_pass(expected)) {
      judgement = {Outcome::inconclusive, expected.name + ": the bound is so wide that zeros would pass",
                   judgement.checks};
    }
  }
  return judgement;
}

}  // namespace attest
