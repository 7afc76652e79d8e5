#include "oracle/diagnose.h"

#include <functional>
#include <numeric>
#include <set>

#include "base/format.h"
#include "model/quantisation.h"
#include "oracle/hypotheses.h"
#include "oracle/matrix.h"
#include "oracle/roundoff.h"

namespace attest {
namespace {

// A hypothesis that makes the scores huge has so wide a bound that it fits any output.
bool is_vague(const Expected& expected) {
  double variance = 0, size = 0;
  for (size_t i = 0; i < expected.value.size(); ++i) {
    if (expected.demand[i] != Demand::value) continue;
    variance += expected.variance[i];
    size += square(expected.value[i]);
  }
  return size > 0 && variance > size / 16;
}

// What the hypothesis expects, if `out` is within its bound.
std::optional<Expected> fits(const Problem& problem, const Hypothesis& hypothesis, const Tensor& out,
                             const Precision& precision, const std::optional<Index>& worst = {}) {
  Problem other = problem;
  other.c.backward = other.c.lse = false;
  ReferenceOptions options{.precision = precision, .kernel_out = out, .only_row = worst};
  hypothesis.apply(other, options.misreading);
  // The worst row rules out most hypotheses, and costs the keys of only one head.
  if (worst) {
    const Expected row = std::move(compute_reference(other, options).front());
    if (!compare(row, row.gather(out), true).wrong.empty()) return std::nullopt;
    options.only_row.reset();
  }
  Expected expected = std::move(compute_reference(other, options).front());
  const Comparison comparison = compare(expected, expected.gather(out), true);
  // Where weights vanish, little is left of the output beside its bound.
  const bool may_be_vague =
      hypothesis.description.empty() || options.misreading.vanishing != Misreading::Vanishing::none;
  if (!comparison.passes() || comparison.judged == 0 || (!may_be_vague && is_vague(expected))) return std::nullopt;
  return expected;
}

std::optional<Index> worst_of(const Comparison& comparison) {
  if (!comparison.check.worst) return std::nullopt;
  const auto& at = comparison.check.worst->index;
  return Index{at[0], at[1], at[2], at[3]};
}

/// The elements that a diagnosis must explain: the wrong ones, or all if the error is too large only on average.
class Evidence {
 public:
  Evidence(const Expected& expected, const Comparison& comparison, const Tensor& out) : out_(out) {
    constexpr size_t most_elements = 4096;
    const size_t stride = comparison.wrong.size() / most_elements + 1;
    for (size_t n = 0; n < comparison.wrong.size(); n += stride) wrong_.insert(expected.index_of(comparison.wrong[n]));
  }

  double squared_error_from(const Expected& expected) const {
    const Buffer<double> got = expected.gather(out_);
    double sum = 0;
    for (size_t i = 0; i < got.size(); ++i) {
      const bool counts = wrong_.empty() || wrong_.contains(expected.index_of(i));
      if (counts && expected.demand[i] == Demand::value) sum += square(got[i] - expected.value[i]);
    }
    return sum;
  }

 private:
  const Tensor& out_;
  std::set<Index> wrong_;
};

// A hypothesis may fit only because its bound is wider. So it must also lessen the error, and halve an earlier one's
// of another kind.
Diagnosis best_hypothesis(const Problem& problem, const Expected& expected, const Comparison& comparison,
                          const Tensor& out, const Precision& precision) {
  const Evidence evidence(expected, comparison, out);
  const std::optional<Index> worst = worst_of(comparison);
  double to_beat = 0.9 * evidence.squared_error_from(expected);
  Diagnosis best;
  for (const Hypothesis& hypothesis : hypotheses_for(problem)) {
    const std::optional<Expected> other = fits(problem, hypothesis, out, precision, worst);
    if (!other) continue;
    const bool is_a_variant = !best.empty() && hypothesis.kind == best.kind && hypothesis.description != best.text;
    const double error = evidence.squared_error_from(*other);
    if (error < to_beat * (is_a_variant ? 2 : 1) / (is_vague(*other) ? 4 : 1)) {
      to_beat = error / 2;
      best = {hypothesis.description, hypothesis.kind};
    }
  }
  return best;
}

Diagnosis fitting_class(Oracle& oracle, const Outputs& outputs, const Precision& precision) {
  const Case& c = oracle.problem().c;
  const bool narrow = traits_of(c.dtype).is_narrow();
  const std::tuple<PrecisionClass, bool, const char*> classes[] = {
      {PrecisionClass::tf32, c.dtype == DType::f32, "TF32"},
      {PrecisionClass::f32_softmax, c.dtype == DType::f64, "a softmax in float32"},
      {PrecisionClass::fast_tanh, c.softcap > 0, "an 11-bit tanh"},
      {PrecisionClass::stored_accumulators, narrow && c.backward, "gradients summed in the storage type"},
      {PrecisionClass::rounded_scales, narrow && c.is_quantised(), "scales rounded to the output's type"},
      {PrecisionClass::prescaled_q, narrow, "q·scale rounded to the storage type"},
      {PrecisionClass::fp8_weights, c.is_quantised() && !c.q_quant, "weights rounded to 8 bits"},
      {PrecisionClass::requantised_q, c.is_quantised() && !c.q_quant, "q rounded to 8 bits"},
      {PrecisionClass::stored_scores, narrow, "scores kept in the storage type"},
      {PrecisionClass::f16_accumulator, c.dtype == DType::f16, "an output that is summed in float16"}};
  for (const auto& [candidate, applies, meaning] : classes) {
    Precision wider = precision;
    if (applies && wider.insert(candidate).second && !is_failure(oracle.judge(outputs, wider).outcome)) {
      const std::string text = formatted(
          "the error is no larger than that of {}; if that is meant, pass --precision {}", meaning, name_of(candidate));
      return {text, text, candidate};
    }
  }
  return {};
}

// Of a kernel that does all its products in the cache's 8-bit type.
Diagnosis of_8_bit_products(const Problem& problem, const Tensor& out, Precision precision) {
  if (!problem.c.is_quantised() || !traits_of(cache_type(problem.c)).is_floating()) return {};
  precision.insert({PrecisionClass::requantised_q, PrecisionClass::fp8_weights});
  const Hypothesis lifted{
      "the error is no larger than that of q and the weights rounded to 8 bits; if that is meant, pass --precision "
      "requantised_q,fp8_weights",
      [](Problem&, Misreading&) {}};
  const Hypothesis unlifted{vanishing_weights, [](Problem&, Misreading& m) { m.unlifted_weights = true; }};
  if (fits(problem, lifted, out, precision)) return {lifted.description, lifted.kind};
  // Beside a needle, that bound takes any error in the other keys.
  if (problem.c.inputs == Pattern::needle || !fits(problem, unlifted, out, precision)) return {};
  return {unlifted.description, unlifted.kind};
}

// A rounding touches most rows. A class can be wide enough to excuse a real fault in a few, such as one sequence's.
double share_of_raised_rows(const Expected& expected, const Buffer<double>& got) {
  const auto width = static_cast<size_t>(expected.shape[3]);
  size_t judged = 0, beyond = 0;
  for (size_t first = 0; first < got.size(); first += width) {
    if (expected.demand[first] != Demand::value) continue;
    double z2 = 0;
    for (size_t i = first; i < first + width; ++i) z2 += square(got[i] - expected.value[i]) / expected.variance[i];
    ++judged;
    if (z2 > static_cast<double>(width) / 2) ++beyond;
  }
  return static_cast<double>(beyond) / static_cast<double>(std::max<size_t>(judged, 1));
}

double best_factor(const Expected& expected, const Buffer<double>& got) {
  return std::inner_product(got.begin(), got.end(), expected.value.begin(), 0.0) / sum_of_squares(expected.value);
}

// A gradient that is right but for one factor has usually lost or gained the scale.
Diagnosis common_factor(const Expected& expected, const Buffer<double>& got, const Case& c) {
  const double factor = best_factor(expected, got);
  if (factor == 0 && std::ranges::all_of(got, [](double x) { return x == 0; }))
    return {expected.name + " is all zeros", expected.name + " is all zeros"};
  constexpr size_t least_elements = 4;  // Some factor fits any one element.
  if (got.size() < least_elements) return {};
  Buffer<double> undone = got;
  for (double& x : undone) x /= factor;
  if (!std::isnormal(factor) || std::abs(factor - 1) < 1e-4 || !compare(expected, undone, true).passes()) return {};
  const std::string text = formatted("{} is {:.5g} times the reference", expected.name, factor);
  if (std::abs(factor * c.scale - 1) < 0.01)
    return {text + ": the scale is missing", expected.name + " lacks the scale"};
  // Factors of another sign, or ten times as far from 1, are seldom of one fault.
  const long order = std::lround(std::log10(std::abs(factor - 1)));
  return {text, formatted("{} is off by a {} factor, of order {}", expected.name, factor < 0 ? "negative" : "positive",
                          order)};
}

}  // namespace

Diagnosis diagnose(Oracle& oracle, const Outputs& outputs, const Precision& precision) {
  const Problem& problem = oracle.problem();
  const bool has_codes = problem.c.is_quantised() || problem.c.out_quant;
  for (const Expected& expected : oracle.plain(precision)) {
    const Buffer<double> got = expected.gather(outputs.at(expected.name));
    const Comparison comparison = compare(expected, got, true);
    if (comparison.passes()) continue;
    if (comparison.misplaces_nonfinite()) return {};
    if (expected.name == "out") {
      const Tensor& out = outputs.at("out");
      // With its coherent errors, `out` may be right after all.
      if (fits(problem, {"", [](Problem&, Misreading&) {}}, out, precision, worst_of(comparison))) continue;
      // The bound of a quantised call is so wide that an error within it fits some wrong problem by chance.
      const bool is_slight = has_codes && comparison.wrong.empty() && comparison.check.nmse < 0.02;
      if (Diagnosis found = is_slight ? Diagnosis() : best_hypothesis(problem, expected, comparison, out, precision);
          !found.empty())
        return found;
    }
    Diagnosis found = common_factor(expected, got, problem.c);
    if (share_of_raised_rows(expected, got) <= (has_codes || problem.c.is_serving_step() ? 0.5 : 0.05)) return found;
    if (problem.c.out_quant) return found;  // No class is about the output's codes.
    // Equal values round alike, which looks like a factor.
    const bool is_slight_factor = std::abs(best_factor(expected, got) - 1) < 2 * unit_roundoff(problem.c.dtype);
    if (found.empty() || is_slight_factor || problem.c.is_quantised()) {
      Diagnosis rounding = fitting_class(oracle, outputs, precision);
      const bool explains_factor =
          problem.c.is_quantised() ? rounding.fitting_class == PrecisionClass::rounded_scales : !rounding.empty();
      if (found.empty() || explains_factor) found = std::move(rounding);
    }
    if (found.empty() && expected.name == "out") found = of_8_bit_products(problem, outputs.at("out"), precision);
    return found;
  }
  return {};
}

}  // namespace attest
