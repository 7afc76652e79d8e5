#include "triage/tolerance.h"

#include "base/format.h"
#include "triage/python_text.h"

namespace attest {
namespace {

template <class ValueAt>
Tensor tensor_of(const Expected& expected, DType dtype, double elsewhere, ValueAt value_at) {
  Tensor tensor = Tensor::filled(dtype, expected.shape, elsewhere);
  for (size_t i = 0; i < expected.value.size(); ++i) store(dtype, tensor.address(expected.index_of(i)), value_at(i));
  return tensor;
}

}  // namespace

Outputs element_bounds(const Problem& problem, const Precision& precision) {
  Problem plain = problem;
  plain.c.dropout = 0;
  const Expected out = std::move(compute_reference(plain, {precision}).front());
  const Tensor sound_out = tensor_of(out, out.dtype, 0, [&](size_t i) { return out.value[i]; });
  Outputs bounds;
  for (const Expected& expected : compute_reference(plain, {precision, sound_out})) {
    bounds[expected.name] = tensor_of(expected, DType::f64, HUGE_VAL, [&](size_t i) {
      if (expected.demand[i] == Demand::nonfinite) return problem.c.dropout > 0 ? HUGE_VAL : NAN;
      const double bound = max_z * sigma_of(expected, i);
      if (expected.demand[i] != Demand::value || std::abs(expected.value[i]) + bound > largest_finite(expected.dtype))
        return HUGE_VAL;
      return problem.c.dropout > 0 ? 1e300 : bound;
    });
  }
  return bounds;
}

std::string python_tolerance(const Outputs& bounds, const Request& request, int64_t first_row, const Result& seen) {
  Strings entries;
  for (const auto& [name, output] : request.outputs) {
    const Tensor& whole = bounds.at(name);
    // A mask that was made explicit has another shape than the case's.
    const bool fits = name != "dmask" || whole.shape == output.tensor.shape;
    const Tensor own = Tensor::contiguous(DType::f64, fits ? output.tensor.shape : whole.shape);
    double largest = 0;
    bool is_uniform = true;
    fill_rows(own, [&](int64_t b, int64_t h, int64_t s, std::span<double> row) {
      whole.read_row(b, h, first_row + s, row);
      for (const double bound : row) {
        if (std::isfinite(bound))
          largest = std::max(largest, bound);
        else
          is_uniform = false;
      }
    });
    const auto check = std::ranges::find(seen.checks, name, &TensorCheck::tensor);
    const bool would_hide = seen.outcome == Outcome::mismatch && check != seen.checks.end() && check->max_share > 1 &&
                            check->max_abs_error < 1.1 * largest;
    entries.push_back(formatted("\"{}\": {}", name,
                                fits && (would_hide || !is_uniform) ? python_tensor({own, output.form})
                                : is_uniform                        ? formatted("{:.2g}", 1.05 * largest)
                                                                    : "inf"));
  }
  return "{" + joined(entries, ", ") + "}";
}

}  // namespace attest
